package io.github.executorguard.internal.keys;

import io.github.executorguard.TaskKey;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodClassKey;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.ClassUtils;

/** Evaluates {@link TaskKey} expressions. Each is parsed once. Thread-safe. */
public final class KeyExpressions {
  static final ParameterNameDiscoverer PARAMETER_NAMES = new DefaultParameterNameDiscoverer();

  /** What {@code #root} is, as for {@code @Cacheable}. */
  @SuppressWarnings("ArrayRecordComponent") // it is read by expressions, and never compared
  public record Call(
      Object target,
      Class<?> targetClass,
      Method method,
      String methodName,
      @Nullable Object[] args) {}

  private record MethodExpression(Method method, SpelExpression expression) {}

  private final Map<MethodClassKey, Optional<MethodExpression>> byMethod =
      new ConcurrentHashMap<>();

  /** Holds the accessors and resolvers, whose caches make a later evaluation cheap. */
  private final StandardEvaluationContext shared = new StandardEvaluationContext();

  public KeyExpressions(@Nullable BeanFactory beans) {
    if (beans != null) {
      shared.setBeanResolver(new BeanFactoryResolver(beans));
    }
  }

  /** Returns the annotation of a class's method: its own, or else the class's. */
  public static @Nullable TaskKey annotationOf(Method method, Class<?> type) {
    TaskKey own = AnnotatedElementUtils.findMergedAnnotation(method, TaskKey.class);
    return own != null ? own : AnnotatedElementUtils.findMergedAnnotation(type, TaskKey.class);
  }

  static SpelExpression parse(TaskKey annotation) {
    return new SpelExpressionParser().parseRaw(annotation.value());
  }

  /**
   * Returns the call's key, or null if its method has no annotation or the expression gives null.
   */
  public @Nullable String keyOf(MethodInvocation call) {
    Object target = call.getThis();
    if (target == null) {
      return null;
    }
    Class<?> type = ClassUtils.getUserClass(target);
    MethodExpression found =
        byMethod
            .computeIfAbsent(
                new MethodClassKey(call.getMethod(), type), unused -> find(call.getMethod(), type))
            .orElse(null);
    if (found == null) {
      return null;
    }
    Call root =
        new Call(target, type, found.method(), found.method().getName(), call.getArguments());
    MethodBasedEvaluationContext context =
        new MethodBasedEvaluationContext(
            root, found.method(), call.getArguments(), PARAMETER_NAMES);
    shared.applyDelegatesTo(context);
    Object value = found.expression().getValue(context);
    return value == null ? null : KeyText.of(value);
  }

  private static Optional<MethodExpression> find(Method called, Class<?> type) {
    Method method = AopUtils.getMostSpecificMethod(called, type);
    return Optional.ofNullable(annotationOf(method, type))
        .map(annotation -> new MethodExpression(method, parse(annotation)));
  }
}
