package io.github.executorguard.internal.boot.scan;

import io.github.executorguard.Guarded;
import io.github.executorguard.TaskKey;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Role;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Finds the uses of {@code @Async}, {@code @Guarded} and {@code @Durable}. Each class is read once.
 * The pass over all beans is made once, when it is first asked for, and creates no lazy bean.
 */
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
public final class BeanScanner {
  /** The annotations whose value names a pool, and the one that gives their tasks a key. */
  public enum PoolAnnotation {
    ASYNC(Async.class.getName()),
    GUARDED(Guarded.class.getName()),
    // By name, since the durable package depends on this one.
    DURABLE("io.github.executorguard.durable.Durable"),
    TASK_KEY(TaskKey.class.getName());

    private final String className;

    PoolAnnotation(String className) {
      this.className = className;
    }

    /** Whether the element, or one that it overrides or extends, has this annotation. */
    public boolean isOn(AnnotatedElement element) {
      return MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY).isPresent(className);
    }

    @Override
    public String toString() {
      return "@" + ClassUtils.getShortName(className);
    }
  }

  /**
   * One annotation on a class or method.
   *
   * @param pool its value, with placeholders unresolved
   * @param place the name of the class or method
   */
  public record AnnotationUse(PoolAnnotation annotation, String pool, String place) {}

  private final ConfigurableListableBeanFactory beans;
  private final AnnotationScreen screen;
  private final Map<Class<?>, List<AnnotationUse>> usesByClass = new ConcurrentHashMap<>();
  private final SingletonSupplier<Map<String, Class<?>>> annotatedBeans =
      SingletonSupplier.of(this::scanBeans);

  public BeanScanner(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
    // Spring takes these two for @Async. They name no pool.
    Set<String> names =
        new HashSet<>(
            Set.of("jakarta.ejb.Asynchronous", "jakarta.enterprise.concurrent.Asynchronous"));
    for (PoolAnnotation annotation : PoolAnnotation.values()) {
      names.add(annotation.className);
    }
    screen = new AnnotationScreen(names);
  }

  /** Returns false for a class that needs no closer look, by this library or for {@code @Async}. */
  public boolean mayBeAnnotated(Class<?> type) {
    return screen.mayBeIn(type);
  }

  /** Whether the class or one of its methods has the annotation. */
  public boolean has(Class<?> type, PoolAnnotation annotation) {
    return mayBeAnnotated(type)
        && usesIn(type).stream().anyMatch(use -> use.annotation() == annotation);
  }

  /** Gives the name and class of each bean that has the annotation, even if not yet created. */
  public void forEachBean(PoolAnnotation annotation, BiConsumer<String, Class<?>> action) {
    annotatedBeans
        .obtain()
        .forEach((name, type) -> {
          if (has(type, annotation)) {
            action.accept(name, type);
          }
        });
  }

  /** Returns the uses of the annotation in all beans. */
  public Stream<AnnotationUse> usesOf(PoolAnnotation annotation) {
    return annotatedBeans.obtain().values().stream()
        .distinct()
        .flatMap(type -> usesIn(type).stream())
        .filter(use -> use.annotation() == annotation);
  }

  private Map<String, Class<?>> scanBeans() {
    Map<String, Class<?>> found = new LinkedHashMap<>();
    for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
      Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
      if (type != null && mayBeAnnotated(type) && !usesIn(type).isEmpty()) {
        found.put(name, type);
      }
    }
    return found;
  }

  private List<AnnotationUse> usesIn(Class<?> type) {
    return usesByClass.computeIfAbsent(ClassUtils.getUserClass(type), BeanScanner::scanClass);
  }

  private static List<AnnotationUse> scanClass(Class<?> type) {
    Method[] methods;
    try {
      methods =
          ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS);
    } catch (IllegalStateException signatureNamesMissingClass) {
      // Spring cannot create or proxy a bean of this class, so its methods reach no pool.
      return List.of();
    }
    List<AnnotationUse> uses = new ArrayList<>();
    addUses(type, type.getName(), uses);
    for (Method method : methods) {
      addUses(method, type.getName() + "." + method.getName(), uses);
    }
    return List.copyOf(uses);
  }

  private static void addUses(AnnotatedElement element, String place, List<AnnotationUse> uses) {
    MergedAnnotations all = MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY);
    for (PoolAnnotation annotation : PoolAnnotation.values()) {
      MergedAnnotation<?> found = all.get(annotation.className);
      if (found.isPresent()) {
        uses.add(new AnnotationUse(annotation, found.getString("value"), place));
      }
    }
  }
}
