package io.github.executorguard.internal.boot.web;

import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.web.RejectionTranslator;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** Offers a rejection to the translators first, and their exception to the other resolvers. */
final class TranslatingResolver implements HandlerExceptionResolver, Ordered {
  private final List<RejectionTranslator> translators;
  private final Supplier<List<HandlerExceptionResolver>> others;

  TranslatingResolver(
      List<RejectionTranslator> translators, ObjectProvider<HandlerExceptionResolver> resolvers) {
    this.translators = translators;
    this.others =
        SingletonSupplier.of(() ->
            resolvers
                .orderedStream()
                .filter(resolver -> !(resolver instanceof TranslatingResolver))
                .toList());
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE + 1; // after Boot's resolver, which only records the exception
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception thrown) {
    RuntimeException translated = translate(thrown);
    if (translated == null) {
      return null;
    }
    for (HandlerExceptionResolver resolver : others.get()) {
      ModelAndView answer = resolver.resolveException(request, response, handler, translated);
      if (answer != null) {
        return answer;
      }
    }
    throw translated;
  }

  /** Unwraps only the exceptions of futures. Any other wrapper was chosen by the application. */
  private @Nullable RuntimeException translate(Exception thrown) {
    Throwable cause = thrown;
    while (cause instanceof CompletionException || cause instanceof ExecutionException) {
      cause = cause.getCause();
    }
    if (cause instanceof PoolRejectedException rejection) {
      for (RejectionTranslator translator : translators) {
        RuntimeException translated = translator.translate(rejection);
        if (translated != null) {
          return translated;
        }
      }
    }
    return null;
  }
}
