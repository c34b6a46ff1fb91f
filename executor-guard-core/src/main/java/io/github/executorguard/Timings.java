package io.github.executorguard;

import io.micrometer.core.instrument.Timer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;

/** Records how long tasks wait and run: in each bound registry's timers, and by task name. */
final class Timings {
  /** The most task names that a pool tells apart. */
  static final int MOST_NAMES = 100;

  static final String OTHER = "other";

  /** The runs of the tasks with one name, on the pool's own threads. A batch is one run. */
  static final class Usage {
    final LongAdder calls = new LongAdder();
    final LongAdder nanos = new LongAdder();
  }

  /** One registry's part in this. */
  record Sink(Timer waits, Timer runs, BiConsumer<String, Usage> onNewName) {}

  private final Map<String, Usage> byName = new ConcurrentHashMap<>();
  private volatile Sink[] sinks = {};

  synchronized void add(Sink sink) {
    Sink[] more = Arrays.copyOf(sinks, sinks.length + 1);
    more[sinks.length] = sink;
    sinks = more;
    byName.forEach(sink.onNewName());
  }

  Map<String, Usage> byName() {
    return Map.copyOf(byName);
  }

  void started(Envelope first, long startedAt) {
    for (Sink sink : sinks) {
      for (Envelope envelope = first; envelope != null; envelope = envelope.next) {
        record(sink.waits(), startedAt - envelope.submittedAt);
      }
    }
  }

  void ended(Envelope first, long nanos, boolean onWorker) {
    for (Sink sink : sinks) {
      for (Envelope envelope = first; envelope != null; envelope = envelope.next) {
        record(sink.runs(), nanos);
      }
    }
    if (onWorker) {
      Usage usage = usage(first.name);
      usage.calls.increment();
      usage.nanos.add(Math.max(0, nanos));
    }
  }

  private static void record(Timer timer, long nanos) {
    try {
      timer.record(Math.max(0, nanos), TimeUnit.NANOSECONDS);
    } catch (Throwable e) {
      Logs.error(() -> "A timer threw", e);
    }
  }

  private Usage usage(String name) {
    Usage usage = byName.get(name);
    if (usage == null && byName.size() > MOST_NAMES) {
      usage = byName.get(OTHER);
    }
    return usage != null ? usage : addName(name);
  }

  private Usage addName(String wanted) {
    Usage usage = new Usage();
    String name;
    Sink[] toTell;
    synchronized (this) {
      name = byName.size() < MOST_NAMES || byName.containsKey(wanted) ? wanted : OTHER;
      Usage existing = byName.putIfAbsent(name, usage);
      if (existing != null) {
        return existing;
      }
      toTell = sinks;
    }
    for (Sink sink : toTell) {
      Logs.contain("Registering a meter", () -> sink.onNewName().accept(name, usage));
    }
    return usage;
  }
}
