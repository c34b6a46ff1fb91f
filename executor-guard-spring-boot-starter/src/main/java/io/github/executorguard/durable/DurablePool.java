package io.github.executorguard.durable;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.settings.Bounds;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** A pool, its table and its durable methods. Calls can be stored whether or not it is working. */
final class DurablePool {
  private static final Log LOG = LogFactory.getLog(Durable.class);

  final String name;
  final GuardedExecutor pool;
  final Database database;
  final Shift.Timing timing;
  final DurableMeters meters;

  private final WorkTable table;
  private final Map<String, Handler> handlers = new ConcurrentHashMap<>();
  private volatile @Nullable Shift shift;

  DurablePool(
      String name, GuardedExecutor pool, Database database, String table, Shift.Timing timing) {
    this.name = name;
    this.pool = pool;
    this.database = database;
    this.timing = timing;
    this.table = new WorkTable(table, database);
    this.meters = new DurableMeters(name);
  }

  WorkTable table() {
    return table;
  }

  @Nullable Handler handler(String taskName) {
    return handlers.get(taskName);
  }

  void add(DurableMethod method, Supplier<Object> bean, PayloadFormat format) {
    handlers.putIfAbsent(method.name(), new Handler(method, bean, format, table, database));
  }

  void enqueue(Handler handler, @Nullable Object payload) {
    table.insert(handler.method.name(), handler.format.write(payload), this::workIsDue);
  }

  int retryDead(ToIntFunction<WorkTable> statement) {
    int retried = statement.applyAsInt(table);
    if (retried > 0) {
      LOG.info("Pool '%s' will retry %d dead calls.".formatted(name, retried));
      workIsDue();
    }
    return retried;
  }

  private void workIsDue() {
    Shift current = shift;
    if (current != null) {
      current.workIsDue();
    }
  }

  /** Brings the pool to this stage. The caller serialises calls. */
  void moveTo(DurablePools.Stage stage) {
    Shift current = shift;
    if (stage == DurablePools.Stage.STOPPED) {
      shift = null;
      if (current != null) {
        current.stop();
      }
      return;
    }
    if (current == null) {
      try {
        current = new Shift(this);
      } catch (LinkageError e) {
        throw Requirements.wrongScheduler(e);
      }
      shift = current;
      current.start();
      LOG.info(describe());
    }
    current.setClaiming(stage == DurablePools.Stage.CLAIMING);
  }

  private String describe() {
    PoolProfile profile = pool.profile();
    int threads = Bounds.threadsBeforeQueue(profile);
    int connections = database.budget.shareOf(threads);
    String why = "";
    if (connections < threads) {
      why = " That is its share of the connection pool, with one left for heartbeats.";
    } else if (threads < profile.maxSize()) {
      why = " The backlog does not fill its queue: set growth to threads-first to use max-size.";
    }
    return "Pool '%s' runs the durable calls in table %s, %d at a time.%s"
        .formatted(name, table.name(), connections, why);
  }
}
