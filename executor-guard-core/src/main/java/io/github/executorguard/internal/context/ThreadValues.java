package io.github.executorguard.internal.context;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.SimpleTimeZoneAwareLocaleContext;
import org.springframework.format.datetime.standard.DateTimeContext;
import org.springframework.format.datetime.standard.DateTimeContextHolder;
import org.springframework.messaging.simp.SimpAttributes;
import org.springframework.messaging.simp.SimpAttributesContextHolder;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/**
 * What SLF4J and Spring keep on a thread. A value that has not changed is not set again, because a
 * holder that the application made inheritable would stop being so.
 */
@SuppressWarnings("ReferenceEquality") // the very object is put back
final class ThreadValues {
  private ThreadValues() {}

  /** Returns the values of the libraries that the application has. */
  static List<ThreadValue> available() {
    List<ThreadValue> values = new ArrayList<>();
    // First, since clearing an observation also changes the MDC.
    if (ThreadContext.MICROMETER) {
      values.add(new MicrometerValues());
    }
    values.add(new LocaleValue());
    values.add(new DateTimeValue());
    if (ThreadValue.isPresent("org.slf4j.MDC")) {
      values.add(new MdcValue());
    }
    if (ThreadContext.SECURITY) {
      values.add(SecurityValue.ofStaticHolder());
    }
    if (ThreadValue.isPresent("org.springframework.web.context.request.RequestContextHolder")) {
      values.add(new RequestValue());
    }
    if (ThreadValue.isPresent("org.springframework.messaging.simp.SimpAttributesContextHolder")) {
      values.add(new WebSocketSessionValue());
    }
    return values;
  }

  private static final class MdcValue implements ThreadValue {
    @Override
    public @Nullable Object save() {
      return MDC.getCopyOfContextMap();
    }

    @Override
    @SuppressWarnings("unchecked") // only save makes the value
    public void restore(@Nullable Object saved) {
      if (saved == null) {
        MDC.clear();
      } else {
        MDC.setContextMap((Map<String, String>) saved);
      }
    }

    @Override
    public @Nullable Object copyForTask() {
      return save();
    }
  }

  private static final class LocaleValue implements ThreadValue {
    @Override
    public @Nullable Object save() {
      return LocaleContextHolder.getLocaleContext();
    }

    @Override
    public void restore(@Nullable Object saved) {
      if (save() != saved) {
        LocaleContextHolder.setLocaleContext((LocaleContext) saved);
      }
    }

    /** Spring MVC's locale context reads the request lazily, and the task may outlive that. */
    @Override
    public @Nullable Object copyForTask() {
      return save() == null
          ? null
          : new SimpleTimeZoneAwareLocaleContext(
              LocaleContextHolder.getLocale(), LocaleContextHolder.getTimeZone());
    }
  }

  private static final class DateTimeValue implements ThreadValue {
    @Override
    public @Nullable DateTimeContext save() {
      return DateTimeContextHolder.getDateTimeContext();
    }

    @Override
    public void restore(@Nullable Object saved) {
      if (save() != saved) {
        DateTimeContextHolder.setDateTimeContext((DateTimeContext) saved);
      }
    }

    @Override
    public @Nullable Object copyForTask() {
      DateTimeContext own = save();
      if (own == null) {
        return null;
      }
      DateTimeContext copy = new DateTimeContext();
      copy.setChronology(own.getChronology());
      copy.setTimeZone(own.getTimeZone());
      return copy;
    }
  }

  /** Not carried: the server reuses the request, and a task may outlive it. */
  private static final class RequestValue implements ThreadValue {
    @Override
    public @Nullable Object save() {
      return RequestContextHolder.getRequestAttributes();
    }

    @Override
    public void restore(@Nullable Object saved) {
      if (save() != saved) {
        RequestContextHolder.setRequestAttributes((RequestAttributes) saved);
      }
    }
  }

  private static final class WebSocketSessionValue implements ThreadValue {
    @Override
    public @Nullable Object save() {
      return SimpAttributesContextHolder.getAttributes();
    }

    @Override
    public void restore(@Nullable Object saved) {
      if (save() != saved) {
        SimpAttributesContextHolder.setAttributes((SimpAttributes) saved);
      }
    }

    @Override
    public @Nullable Object copyForTask() {
      return save();
    }
  }
}
