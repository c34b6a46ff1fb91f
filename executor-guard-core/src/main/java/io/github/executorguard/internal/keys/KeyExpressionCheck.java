package io.github.executorguard.internal.keys;

import io.github.executorguard.TaskKey;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/**
 * Finds the mistakes in a {@link TaskKey} that show without a call. SpEL reads an unknown variable
 * as null, so a misspelt one would silently give all tasks the same key.
 */
public final class KeyExpressionCheck {
  private final Map<String, Class<?>> variables = new LinkedHashMap<>();
  private final BeanFactory beans;

  private KeyExpressionCheck(Method method, BeanFactory beans) {
    this.beans = beans;
    String[] names = KeyExpressions.PARAMETER_NAMES.getParameterNames(method);
    Class<?>[] types = method.getParameterTypes();
    for (int i = 0; i < types.length; i++) {
      if (names != null) {
        variables.put("#" + names[i], types[i]);
      }
      variables.put("#p" + i, types[i]);
      variables.put("#a" + i, types[i]);
    }
    variables.put("#root", KeyExpressions.Call.class);
    variables.put("#this", Object.class);
  }

  /**
   * Returns what is wrong with the expression on this method, as a phrase such as "does not parse".
   */
  public static Optional<String> problemOf(TaskKey annotation, Method method, BeanFactory beans) {
    try {
      return new KeyExpressionCheck(method, beans)
          .problemIn(KeyExpressions.parse(annotation).getAST(), true);
    } catch (ParseException | IllegalArgumentException malformed) {
      return Optional.of("does not parse: " + malformed.getMessage());
    }
  }

  private Optional<String> problemIn(SpelNode node, boolean isWhole) {
    String text = node.toStringAST();
    if (node instanceof VariableReference && !variables.containsKey(text)) {
      return Optional.of("uses %s, which is not one of %s".formatted(text, variables.keySet()));
    }
    if (node instanceof BeanReference && !beans.containsBean(text.substring(1).replace("'", ""))) {
      return Optional.of("uses %s, which is not a bean".formatted(text));
    }
    SpelNode first = node instanceof CompoundExpression ? node.getChild(0) : node;
    if (isWhole
        && first instanceof PropertyOrFieldReference property
        && !mayHave(KeyExpressions.Call.class, property.getName())) {
      return Optional.of("uses %s with no # before it".formatted(property.getName()));
    }
    if (node instanceof CompoundExpression
        && node.getChild(1) instanceof PropertyOrFieldReference property) {
      Class<?> type = variables.get(first.toStringAST());
      if (type != null && !mayHave(type, property.getName())) {
        return Optional.of(
            "uses the property %s, which %s does not have"
                .formatted(property.getName(), type.getName()));
      }
    }
    return IntStream.range(0, node.getChildCount())
        .mapToObj(i -> problemIn(node.getChild(i), false))
        .flatMap(Optional::stream)
        .findFirst();
  }

  /** An argument of an abstract type may have properties that the type does not show. */
  private static boolean mayHave(Class<?> type, String property) {
    String suffix = StringUtils.capitalize(property);
    return type == Object.class
        || Modifier.isAbstract(type.getModifiers())
        || Stream.of(property, "get" + suffix, "is" + suffix)
            .anyMatch(name -> ClassUtils.hasAtLeastOneMethodWithName(type, name))
        || ReflectionUtils.findField(type, property) != null;
  }
}
