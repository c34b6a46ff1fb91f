package io.github.executorguard.internal.boot.guarded;

import java.lang.reflect.Method;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** How a guarded method hands over its result, which says when its work ends. */
enum ReturnKind {
  VALUE,
  FUTURE,
  /** Also a suspending function, which Spring's proxies present as a {@code Mono}. */
  MONO;

  private static final String MONO_TYPE = "reactor.core.publisher.Mono";
  private static final String HTTP_ENTITY = "org.springframework.http.HttpEntity";
  private static final Set<Class<?>> FUTURE_TYPES =
      Set.of(CompletableFuture.class, CompletionStage.class, Future.class);

  /** Types whose work goes on after they are returned, beside those that Spring can adapt. */
  private static final Set<String> LAZY_TYPES =
      Set.of(
          "java.util.Iterator",
          "java.util.concurrent.Callable",
          "java.util.concurrent.CompletionStage",
          "java.util.concurrent.Flow$Publisher",
          "java.util.concurrent.Future",
          "java.util.stream.BaseStream",
          "kotlin.sequences.Sequence",
          "kotlinx.coroutines.Job",
          "kotlinx.coroutines.channels.ReceiveChannel",
          "kotlinx.coroutines.flow.Flow",
          "org.reactivestreams.Publisher",
          "org.springframework.web.context.request.async.DeferredResult",
          "org.springframework.web.context.request.async.WebAsyncTask");

  private static final ClassValue<Boolean> LAZY =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return LAZY_TYPES.stream().anyMatch(name -> isA(type, name))
              || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
        }
      };

  static ReturnKind of(Method method, Class<?> type) {
    Class<?> returned = returnType(method, type).toClass();
    if (KotlinDetector.isSuspendingFunction(method) || returned.getName().equals(MONO_TYPE)) {
      return MONO;
    }
    return FUTURE_TYPES.contains(returned) ? FUTURE : VALUE;
  }

  /** Returns the lazy type in the method's result whose work the pool would miss, if any. */
  static @Nullable Class<?> unguardableType(Method method, Class<?> type) {
    ResolvableType result = returnType(method, type);
    if (KotlinDetector.isSuspendingFunction(method)) {
      result = ResolvableType.forMethodParameter(method, method.getParameterCount() - 1, type);
    }
    if (of(method, type) != VALUE) {
      result = result.getGeneric();
    }
    if (isA(result.toClass(), HTTP_ENTITY)) {
      result = result.getGeneric();
    }
    return isLazy(result.toClass()) ? result.toClass() : null;
  }

  static boolean isLazy(Class<?> type) {
    return LAZY.get(type);
  }

  private static ResolvableType returnType(Method method, Class<?> type) {
    return ResolvableType.forMethodReturnType(AopUtils.getMostSpecificMethod(method, type), type);
  }

  /** Compares names, since the libraries are optional. */
  private static boolean isA(@Nullable Class<?> type, String name) {
    return type != null
        && (type.getName().equals(name)
            || isA(type.getSuperclass(), name)
            || Stream.of(type.getInterfaces()).anyMatch(parent -> isA(parent, name)));
  }

  static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, ReturnKind.class.getClassLoader());
  }
}
