package io.github.executorguard.internal.boot.durable.payload;

import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.propagation.Propagator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Takes the MDC and Micrometer's trace from a caller, and gives them to an attempt. */
public final class ContextCarrier {
  private final @Nullable TraceCarrier traces;

  public ContextCarrier(BeanFactory beans) {
    boolean tracing =
        ClassUtils.isPresent("io.micrometer.tracing.Tracer", ContextCarrier.class.getClassLoader());
    traces = tracing ? new TraceCarrier(beans) : null;
  }

  public CallerContext capture() {
    return new CallerContext(
        Objects.requireNonNullElse(MDC.getCopyOfContextMap(), Map.of()),
        traces == null ? Map.of() : traces.capture());
  }

  /** The pool clears the MDC after each task. */
  public void run(CallerContext context, String name, Runnable attempt) {
    MDC.setContextMap(context.mdc());
    if (traces == null || context.trace().isEmpty()) {
      attempt.run();
    } else {
      traces.run(context.trace(), name, attempt);
    }
  }

  private static final class TraceCarrier {
    private record Tracing(Tracer tracer, Propagator propagator) {}

    private final Supplier<Tracing> tracing;

    TraceCarrier(BeanFactory beans) {
      tracing =
          SingletonSupplier.of(() ->
              new Tracing(
                  beans.getBeanProvider(Tracer.class).getIfUnique(() -> Tracer.NOOP),
                  beans.getBeanProvider(Propagator.class).getIfUnique(() -> Propagator.NOOP)));
    }

    Map<String, String> capture() {
      Map<String, String> headers = new HashMap<>();
      Span span = tracing.get().tracer().currentSpan();
      if (span != null) {
        tracing
            .get()
            .propagator()
            .inject(span.context(), headers, (to, key, value) -> headers.put(key, value));
      }
      return headers;
    }

    /** Each attempt is a span of its own, under the caller's. */
    void run(Map<String, String> headers, String name, Runnable attempt) {
      Span span = tracing.get().propagator().extract(headers, Map::get).name(name).start();
      Tracer.SpanInScope scope = tracing.get().tracer().withSpan(span);
      try (scope) {
        attempt.run();
      } catch (RuntimeException | Error e) {
        span.error(e);
        throw e;
      } finally {
        span.end();
      }
    }
  }
}
