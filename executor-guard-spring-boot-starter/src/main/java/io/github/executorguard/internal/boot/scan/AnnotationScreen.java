package io.github.executorguard.internal.boot.scan;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.PatternMatchUtils;

/**
 * Rules out the classes that have none of some annotations, which nearly all beans' classes are.
 * Spring's search walks the hierarchy again for each method. This reads each class in it once, for
 * all beans. Thread-safe.
 */
final class AnnotationScreen {
  /** These use none of the annotations. Other Spring projects do, such as Modulith. */
  private static final String[] PLATFORM = {
    "java.*", "org.springframework.boot.*", "io.micrometer.*"
  };

  private final Set<String> names;
  private final Map<Class<?>, Boolean> classes = new ConcurrentHashMap<>();
  private final Map<Class<?>, Boolean> annotationTypes = new ConcurrentHashMap<>();

  AnnotationScreen(Set<String> names) {
    this.names = names;
  }

  /**
   * Returns false only if no type or method in the hierarchy has one, even as a meta-annotation.
   */
  boolean mayBeIn(@Nullable Class<?> type) {
    if (type == null || PatternMatchUtils.simpleMatch(PLATFORM, type.getName())) {
      return false;
    }
    Boolean found = classes.get(type);
    if (found == null) {
      found = mayBeDeclaredIn(type) || mayBeIn(type.getSuperclass());
      for (Class<?> face : type.getInterfaces()) {
        found = found || mayBeIn(face);
      }
      classes.put(type, found);
    }
    return found;
  }

  private boolean mayBeDeclaredIn(Class<?> type) {
    try {
      for (Method method : type.getDeclaredMethods()) {
        if (isOn(method)) {
          return true;
        }
      }
      return isOn(type);
    } catch (LinkageError namesMissingClass) {
      return true; // Spring's search decides
    }
  }

  private boolean isOn(AnnotatedElement element) {
    for (Annotation annotation : element.getDeclaredAnnotations()) {
      if (annotationTypes.computeIfAbsent(annotation.annotationType(), this::isOrComposesOne)) {
        return true;
      }
    }
    return false;
  }

  private boolean isOrComposesOne(Class<?> annotationType) {
    MergedAnnotations meta = MergedAnnotations.from(annotationType);
    return names.contains(annotationType.getName()) || names.stream().anyMatch(meta::isPresent);
  }
}
