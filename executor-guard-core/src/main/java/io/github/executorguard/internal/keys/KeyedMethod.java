package io.github.executorguard.internal.keys;

import io.github.executorguard.TaskKey;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * A method of a class, with the {@link TaskKey} that covers it.
 *
 * @param inherited whether the annotation is on a type, and not on the method
 * @param variables the names by which the expression knows the arguments, with their positions
 */
public record KeyedMethod(
    Class<?> type,
    Method method,
    String expression,
    boolean inherited,
    Map<String, Integer> variables) {

  /** Returns the methods of the class that have the annotation, or that a type's covers. */
  public static List<KeyedMethod> allOf(Class<?> type) {
    return Stream.of(
            ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS))
        .flatMap(method -> of(method, type).stream())
        .toList();
  }

  /** Finds the method's own annotation, else the class's, else that of an interface that has it. */
  static Optional<KeyedMethod> of(Method called, Class<?> type) {
    Method method = AopUtils.getMostSpecificMethod(called, type);
    return Stream.concat(
            annotationsOn(method),
            annotationsOn(type).filter(onType -> covers(onType, method, type)))
        .findFirst()
        .map(found ->
            new KeyedMethod(
                type,
                method,
                found.getString("value"),
                found.getSource() instanceof Class,
                variablesOf(found.getSource() instanceof Method own ? own : method, type)));
  }

  private static Stream<MergedAnnotation<TaskKey>> annotationsOn(AnnotatedElement element) {
    return MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY).stream(TaskKey.class);
  }

  private static boolean covers(MergedAnnotation<TaskKey> onType, Method method, Class<?> type) {
    if (onType.getSource() instanceof Class<?> face && face.isInterface()) {
      return Stream.of(face.getMethods())
          .anyMatch(declared -> AopUtils.getMostSpecificMethod(declared, type).equals(method));
    }
    return !Modifier.isPrivate(method.getModifiers())
        && !Modifier.isStatic(method.getModifiers())
        && !ReflectionUtils.isObjectMethod(method);
  }

  private static Map<String, Integer> variablesOf(Method method, Class<?> type) {
    Map<String, Integer> variables = new LinkedHashMap<>();
    for (int i = 0; i < method.getParameterCount(); i++) {
      variables.put("p" + i, i);
      variables.put("a" + i, i);
    }
    // A lambda or a generated client has no names of its own.
    Stream.of(method, ClassUtils.getInterfaceMethodIfPossible(method, type))
        .map(new DefaultParameterNameDiscoverer()::getParameterNames)
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(
            names -> IntStream.range(0, names.length).forEach(i -> variables.put(names[i], i)));
    return variables;
  }

  @Override
  public String toString() {
    return "@TaskKey(\"%s\") on %s.%s"
        .formatted(expression, ClassUtils.getShortName(type), method.getName());
  }
}
