package io.github.executorguard.internal.boot.guarded;

import io.github.executorguard.Guarded;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.scan.BeanScanner.PoolAnnotation;
import io.github.executorguard.internal.boot.scan.PoolLookup;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;

/** Decides which methods {@code @Guarded} covers, and with which pool. */
public final class GuardedMethods {
  private static final String MVC = "org.springframework.web.bind.annotation.";

  /** The container calls these, also while the pools are paused or closed. */
  private static final List<Class<?>> CONTAINER_TYPES =
      List.of(
          Object.class,
          Ordered.class,
          Lifecycle.class,
          SmartLifecycle.class,
          SmartInitializingSingleton.class);

  private GuardedMethods() {}

  /** Returns the pool, or null if another bean has replaced it and the method runs in place. */
  static @Nullable GuardedExecutor pool(
      ConfigurableListableBeanFactory beans, Guarded guarded, String task) {
    String name = PoolLookup.resolveName(beans, guarded.value());
    return PoolLookup.isReplaced(beans, name)
        ? null
        : PoolLookup.require(
            beans,
            name,
            "@Guarded(\"%s\") on %s names no executor-guard pool".formatted(name, task));
  }

  /**
   * Returns the annotation that applies when the method is called on a bean of this type: the
   * method's, else the class's, else that of an interface which has the method.
   */
  public static @Nullable Guarded find(Method called, Class<?> type) {
    Method method = AopUtils.getMostSpecificMethod(called, type);
    Guarded own = AnnotatedElementUtils.findMergedAnnotation(method, Guarded.class);
    if (own != null) {
      return own;
    }
    if (AnnotatedElementUtils.findMergedAnnotation(type, Guarded.class) == null
        || !isCoveredByType(method, type)) {
      return null;
    }
    Guarded ofClass = declaredOn(type);
    if (ofClass != null) {
      return ofClass;
    }
    return interfacesWith(method, type)
        .flatMap(face -> Stream.ofNullable(declaredOn(face)))
        .findFirst()
        .orElse(null);
  }

  private static @Nullable Guarded declaredOn(Class<?> type) {
    return MergedAnnotations.from(type, SearchStrategy.SUPERCLASS)
        .get(Guarded.class)
        .synthesize(annotation -> annotation.isPresent())
        .orElse(null);
  }

  private static boolean isCoveredByType(Method method, Class<?> type) {
    if (isHandler(method)) {
      return otherPoolAnnotation(method) == null;
    }
    int modifiers = method.getModifiers();
    boolean internal =
        Modifier.isPrivate(modifiers)
            || Modifier.isStatic(modifiers)
            || (!Modifier.isPublic(modifiers) && !isOverridable(method, type));
    // A controller's exception handler must not need the pool whose rejection it handles.
    return !internal
        && otherPoolAnnotation(method) == null
        && Stream.of("ExceptionHandler", "InitBinder", "ModelAttribute")
            .noneMatch(name -> has(method, MVC + name))
        && CONTAINER_TYPES.stream()
            .noneMatch(owner -> owner.isAssignableFrom(type) && declares(owner, method));
  }

  static boolean isHandler(Method method) {
    return has(method, MVC + "RequestMapping")
        || has(method, "org.springframework.web.service.annotation.HttpExchange");
  }

  private static boolean declares(Class<?> owner, Method method) {
    return method.getDeclaringClass() == owner
        || ClassUtils.hasMethod(owner, method.getName(), method.getParameterTypes());
  }

  /** Returns whether a subclass that Spring generates for the type can override the method. */
  static boolean isOverridable(Method method, Class<?> type) {
    int modifiers = method.getModifiers();
    return (modifiers & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) == 0
        && ((modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
            || method.getDeclaringClass().getPackageName().equals(type.getPackageName()));
  }

  /** Returns the type's interfaces through which the method can be called, nearest first. */
  static Stream<Class<?>> interfacesWith(Method method, Class<?> type) {
    return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
        .flatMap(GuardedMethods::withParents)
        .filter(face ->
            Stream.of(face.getMethods())
                .anyMatch(m -> AopUtils.getMostSpecificMethod(m, type).equals(method)));
  }

  private static Stream<Class<?>> withParents(Class<?> face) {
    return Stream.concat(
        Stream.of(face), Stream.of(face.getInterfaces()).flatMap(GuardedMethods::withParents));
  }

  /** Returns the element's {@code @Async} or {@code @Durable}, which name a pool themselves. */
  static @Nullable PoolAnnotation otherPoolAnnotation(AnnotatedElement element) {
    return Stream.of(PoolAnnotation.ASYNC, PoolAnnotation.DURABLE)
        .filter(annotation -> annotation.isOn(element))
        .findFirst()
        .orElse(null);
  }

  private static boolean has(AnnotatedElement element, String annotation) {
    return MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY).isPresent(annotation);
  }

  /** Returns whether the type is known only by its interfaces, as a lambda or an HTTP client is. */
  static boolean isInterfaceOnly(Class<?> type) {
    return type.isInterface() || Proxy.isProxyClass(type) || ClassUtils.isLambdaClass(type);
  }

  /** Returns a name such as {@code RoutingController.route}. */
  static String name(Method method, Class<?> type) {
    Class<?> owner = isInterfaceOnly(type) ? method.getDeclaringClass() : type;
    return ClassUtils.getShortName(owner) + "." + method.getName();
  }
}
