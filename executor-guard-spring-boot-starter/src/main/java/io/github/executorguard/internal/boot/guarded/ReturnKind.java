package io.github.executorguard.internal.boot.guarded;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  private static final String STREAMING_BODY =
      "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody";

  /**
   * Deeper than any real result. It ends the search in a type that holds itself, as a tree does.
   */
  private static final int MAX_LAYERS = 8;

  private static final Set<Class<?>> FUTURE_TYPES =
      Set.of(CompletableFuture.class, CompletionStage.class, Future.class);

  /** Types whose work goes on after they are returned, beside those that Spring can adapt. */
  private static final Set<String> LAZY_TYPES =
      Set.of(
          "java.util.Enumeration",
          "java.util.Iterator",
          "java.util.Spliterator",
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
    return resultLayers(method, type).stream()
        .filter(layer -> isLazy(layer) || isOwnStreamingBody(layer))
        .findFirst()
        .orElse(null);
  }

  /** Returns whether only the result itself can tell if it is lazy. */
  static boolean isUndeclared(Method method, Class<?> type) {
    return resultLayers(method, type).contains(Object.class);
  }

  /** Returns the type of the finished result, then of what that holds, and so on. */
  private static List<Class<?>> resultLayers(Method method, Class<?> type) {
    ResolvableType result = returnType(method, type);
    if (KotlinDetector.isSuspendingFunction(method)) {
      result = ResolvableType.forMethodParameter(method, method.getParameterCount() - 1, type);
    }
    if (of(method, type) != VALUE) {
      result = result.getGeneric();
    }
    List<Class<?>> layers = new ArrayList<>();
    for (; result != null && layers.size() < MAX_LAYERS; result = content(result)) {
      layers.add(result.toClass());
    }
    return layers;
  }

  private static @Nullable ResolvableType content(ResolvableType holder) {
    if (holder.isArray()) {
      return holder.getComponentType();
    } else if (Map.class.isAssignableFrom(holder.toClass())) {
      return holder.asMap().getGeneric(1);
    } else if (Collection.class.isAssignableFrom(holder.toClass())) {
      return holder.asCollection().getGeneric();
    }
    for (Class<?> level = holder.toClass(); level != null; level = level.getSuperclass()) {
      if (level == Optional.class || level.getName().equals(HTTP_ENTITY)) {
        return holder.as(level).getGeneric();
      }
    }
    return null;
  }

  /** Only the interface can be replaced by a body that the pool writes. */
  private static boolean isOwnStreamingBody(Class<?> type) {
    return isA(type, STREAMING_BODY) && !type.getName().equals(STREAMING_BODY);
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
