package io.github.executorguard.soak;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import io.micrometer.context.ContextRegistry;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.cumulative.CumulativeCounter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.pause.PauseDetector;
import io.micrometer.core.instrument.noop.NoopTimer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** The log, the context and the meters that an application gives its pools, all unreliable. */
final class FaultyLibraries {
  private FaultyLibraries() {}

  /** Replaces the log, which would run to gigabytes, and registers a context to be carried. */
  static void install() {
    UnsynchronizedAppenderBase<ILoggingEvent> appender =
        new UnsynchronizedAppenderBase<>() {
          @Override
          public void doAppend(ILoggingEvent event) {
            append(event); // past Logback's own guard
          }

          @Override
          protected void append(ILoggingEvent event) {
            Fault.LOG_APPENDER.maybeThrow();
          }
        };
    Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    root.detachAndStopAllAppenders();
    ((Logger) LoggerFactory.getLogger("io.github.executorguard")).addAppender(appender);

    ContextRegistry.getInstance()
        .registerThreadLocalAccessor(
            "soak",
            () -> {
              Fault.CONTEXT_CAPTURE.maybeThrow();
              return "context";
            },
            context -> Fault.CONTEXT_RESTORE.maybeThrow(),
            () -> {});
  }

  static MeterRegistry registry() {
    return new SimpleMeterRegistry() {
      @Override
      protected Timer newTimer(
          Meter.Id id, DistributionStatisticConfig statistics, PauseDetector pauses) {
        return new NoopTimer(id) {
          @Override
          public void record(long amount, TimeUnit unit) {
            Fault.TIMER.maybeThrow();
          }
        };
      }

      @Override
      protected Counter newCounter(Meter.Id id) {
        return new CumulativeCounter(id) {
          @Override
          public void increment(double amount) {
            super.increment(amount);
            if (amount > 0) {
              Fault.COUNTER.maybeThrow();
            }
          }
        };
      }
    };
  }
}
