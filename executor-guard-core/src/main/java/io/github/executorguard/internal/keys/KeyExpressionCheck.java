package io.github.executorguard.internal.keys;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.executorguard.TaskKey;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.Expression;
import org.springframework.expression.ParseException;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Operator;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/**
 * Parses a {@link TaskKey} and finds the mistakes that show without a call. SpEL reads an unknown
 * variable as null, so a misspelt one would silently give all tasks the same key.
 *
 * <p>It follows the declared types through the expression. {@code Object} stands for an unknown
 * one.
 */
public final class KeyExpressionCheck {
  private final KeyedMethod keyed;
  private final @Nullable BeanFactory beans;
  private final Map<String, Class<?>> variables = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();
  private final TypeLocator typeLocator;
  private final SpelExpression expression;

  /**
   * Checks the method's expression.
   *
   * @throws InvalidKeyExpressionException if it has a mistake
   */
  public KeyExpressionCheck(KeyedMethod keyed, @Nullable BeanFactory beans) {
    this.keyed = keyed;
    this.beans = beans;
    // The default is the caller's class loader, which on the common pool has no application class.
    typeLocator = new StandardTypeLocator(keyed.type().getClassLoader());
    Class<?>[] types = keyed.method().getParameterTypes();
    keyed.variables().forEach((name, position) -> variables.put("#" + name, types[position]));
    variables.put("#root", KeyExpressions.Call.class);
    variables.put("#this", Object.class);
    try {
      expression = new SpelExpressionParser().parseRaw(keyed.expression());
    } catch (ParseException | IllegalArgumentException | IllegalStateException malformed) {
      throw invalid(
          "does not parse: " + malformed.getMessage(),
          "Write SpEL such as #event.tenant, with no #{ } or ${ } around it");
    }
    typeOf(expression.getAST(), KeyExpressions.Call.class);
  }

  Expression expression() {
    return expression;
  }

  TypeLocator typeLocator() {
    return typeLocator;
  }

  /** Returns a sentence for each member that only a subclass of the declared class could have. */
  public List<String> warnings() {
    return warnings;
  }

  /** Checks a node that is evaluated on an object of the owner's type, and returns its own type. */
  @CanIgnoreReturnValue
  private Class<?> typeOf(SpelNode node, Class<?> owner) {
    if (node instanceof VariableReference) {
      return variableType(node.toStringAST());
    } else if (node instanceof PropertyOrFieldReference property) {
      return memberType(owner, property.getName());
    } else if (node instanceof MethodReference call) {
      memberType(owner, call.getName());
    } else if (node instanceof BeanReference bean
        && (beans == null || !beans.containsBean(bean.getName()))) {
      throw invalid("uses @%s, which is not a bean".formatted(bean.getName()), "Correct the name");
    } else if (node instanceof TypeReference reference) {
      checkType(reference);
    } else if (node instanceof Assign) {
      variables.put(node.getChild(0).toStringAST(), Object.class);
    }
    // Each step of a chain is evaluated on the one before, and an operand on the operator's owner.
    boolean chain = node instanceof CompoundExpression;
    Class<?> type =
        chain || node instanceof Operator || node instanceof Ternary || node instanceof Elvis
            ? owner
            : Object.class;
    for (int i = 0; i < node.getChildCount(); i++) {
      Class<?> child = typeOf(node.getChild(i), type);
      type = chain ? child : type;
    }
    return chain ? type : Object.class;
  }

  private void checkType(TypeReference reference) {
    StandardEvaluationContext context = new StandardEvaluationContext();
    context.setTypeLocator(typeLocator);
    try {
      reference.getValue(new ExpressionState(context));
    } catch (EvaluationException unknown) {
      throw invalid(
          "uses %s, which is not a type".formatted(reference.toStringAST()),
          "Write its name with its package");
    }
  }

  private Class<?> variableType(String name) {
    Class<?> type = variables.get(name);
    if (type != null) {
      return type;
    }
    Method method = keyed.method();
    String fix =
        method.getParameterCount() > 0 && !method.getParameters()[0].isNamePresent()
            ? "Compile with -parameters, so that the names are kept, or write #p0 for the first"
            : "Use one of " + new TreeSet<>(variables.keySet());
    throw invalid(
        "uses %s, which is not a parameter".formatted(name),
        fix + (keyed.inherited() ? ". Or give the method a @TaskKey of its own" : ""));
  }

  private Class<?> memberType(Class<?> declared, String name) {
    Class<?> owner = ClassUtils.resolvePrimitiveIfNecessary(declared);
    // SpEL looks into a class and an Optional, and gives an array a length.
    if (owner == Object.class
        || owner == Class.class
        || owner == Optional.class
        || owner.isArray()) {
      return Object.class;
    }
    List<String> accessors =
        Stream.of(name, StringUtils.capitalize(name))
            .flatMap(suffix -> Stream.of(name, "get" + suffix, "is" + suffix))
            .toList();
    Field field = ReflectionUtils.findField(owner, name);
    List<Class<?>> types =
        Stream.<Class<?>>concat(
                Stream.of(owner.getMethods())
                    .filter(method -> accessors.contains(method.getName()))
                    .map(Method::getReturnType),
                Stream.ofNullable(field).map(Field::getType))
            .distinct()
            .toList();
    if (types.isEmpty()) {
      reportMissing(owner, name);
    }
    return types.size() == 1 ? types.getFirst() : Object.class;
  }

  private void reportMissing(Class<?> owner, String name) {
    if (owner == KeyExpressions.Call.class) {
      throw invalid(
          "uses %s with no # before it".formatted(name),
          "Write #%s for a parameter, or '%s' for that text".formatted(name, name));
    }
    String problem = "uses '%s', which %s does not have".formatted(name, owner.getName());
    if (Modifier.isFinal(owner.getModifiers())) {
      throw invalid(problem, "Correct the name");
    }
    if (!Modifier.isAbstract(owner.getModifiers())) {
      warnings.add("%s %s. Calls will fail unless a subclass has it.".formatted(keyed, problem));
    }
  }

  private InvalidKeyExpressionException invalid(String problem, String fix) {
    return new InvalidKeyExpressionException(keyed + " " + problem, fix);
  }
}
