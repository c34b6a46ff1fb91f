package io.github.executorguard.internal.keys;

import io.github.executorguard.TaskKey;
import io.github.executorguard.internal.text.Text;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.MethodClassKey;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.Expression;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** Evaluates {@link TaskKey} expressions. Each is parsed and checked once. Thread-safe. */
public final class KeyExpressions {
  /** What {@code #root} is, as for {@code @Cacheable}. */
  @SuppressWarnings("ArrayRecordComponent") // it is read by expressions, and never compared
  public record Call(
      Object target,
      Class<?> targetClass,
      Method method,
      String methodName,
      @Nullable Object[] args) {}

  /** The variables are those that the expression may use, with the positions of their arguments. */
  private record MethodExpression(
      KeyedMethod keyed,
      Expression expression,
      TypeLocator types,
      Map<String, Integer> variables) {}

  private final Map<MethodClassKey, Optional<MethodExpression>> byMethod =
      new ConcurrentHashMap<>();

  /** Holds the accessors and resolvers, whose caches make a later evaluation cheap. */
  private final StandardEvaluationContext shared = new StandardEvaluationContext();

  private final @Nullable BeanFactory beans;

  public KeyExpressions(@Nullable BeanFactory beans) {
    this.beans = beans;
    if (beans != null) {
      shared.setBeanResolver(new BeanFactoryResolver(beans));
    }
  }

  /**
   * Returns the call's key, or null if its method has no annotation or the expression gives null.
   * What the application's own code throws in the expression goes to the caller unchanged.
   *
   * @throws IllegalArgumentException if the expression fails, or its value cannot be a key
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
                new MethodClassKey(call.getMethod(), type), _ -> find(call.getMethod(), type))
            .orElse(null);
    if (found == null) {
      return null;
    }
    Object value = ObjectUtils.unwrapOptional(evaluate(found, target, call.getArguments()));
    try {
      return value == null ? null : KeyText.of(value);
    } catch (IllegalArgumentException unfit) {
      throw noKey(found, unfit);
    }
  }

  private @Nullable Object evaluate(
      MethodExpression found, Object target, @Nullable Object[] arguments) {
    KeyedMethod keyed = found.keyed();
    StandardEvaluationContext context =
        new StandardEvaluationContext(
            new Call(target, keyed.type(), keyed.method(), keyed.method().getName(), arguments));
    shared.applyDelegatesTo(context);
    context.setTypeLocator(found.types());
    found.variables().forEach((name, position) -> context.setVariable(name, arguments[position]));
    try {
      return found.expression().getValue(context);
    } catch (EvaluationException failed) {
      throw noKey(found, failed);
    }
  }

  private static IllegalArgumentException noKey(MethodExpression found, RuntimeException cause) {
    return new IllegalArgumentException(
        Text.oneLine(
            "%s gave no key, so the call was not made. %s"
                .formatted(found.keyed(), cause.getMessage())),
        cause);
  }

  private Optional<MethodExpression> find(Method called, Class<?> type) {
    return KeyedMethod.of(called, type)
        .map(keyed -> {
          KeyExpressionCheck check = new KeyExpressionCheck(keyed, beans);
          Map<String, Integer> variables = new HashMap<>(keyed.variables());
          variables.keySet().removeIf(name -> !keyed.expression().contains(name));
          return new MethodExpression(
              keyed, check.expression(), check.typeLocator(), Map.copyOf(variables));
        });
  }
}
