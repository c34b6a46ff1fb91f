package io.github.executorguard.internal.boot.guarded;

import io.github.executorguard.Guarded;
import io.github.executorguard.internal.boot.scan.BeanScanner;
import io.github.executorguard.internal.boot.scan.BeanScanner.PoolAnnotation;
import io.github.executorguard.internal.boot.startup.StartupException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.framework.ProxyConfig;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.core.KotlinDetector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Stops the start if a {@code @Guarded} could not take effect. A bean is checked when it is
 * created, before Spring tries to proxy it, and a lazy bean is checked by its declared type.
 */
public final class GuardedVerifier
    implements InstantiationAwareBeanPostProcessor, SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;
  private final BeanScanner scanner;
  private final Map<Class<?>, Map<Method, Guarded>> guardedByType = new ConcurrentHashMap<>();

  GuardedVerifier(ConfigurableListableBeanFactory beans, BeanScanner scanner) {
    this.beans = beans;
    this.scanner = scanner;
  }

  /** Returns whether any bean seen so far has a guarded method. */
  public boolean hasGuardedBeans() {
    return !guardedByType.isEmpty();
  }

  @Override
  public boolean postProcessAfterInstantiation(Object bean, String beanName) {
    if (scanner.has(bean.getClass(), PoolAnnotation.GUARDED)) {
      verify(bean.getClass(), beanName);
    }
    return true;
  }

  @Override
  public void afterSingletonsInstantiated() {
    scanner.forEachBean(
        PoolAnnotation.GUARDED,
        (name, type) -> {
          if (beans.containsBeanDefinition(name) && !Proxy.isProxyClass(type)) {
            verify(type, name);
          }
        });
    // Pools are looked up last: that creates them, and their decorators may depend on any bean.
    guardedByType.forEach((type, methods) ->
        methods.forEach((method, guarded) ->
            GuardedMethods.pool(beans, guarded, GuardedMethods.name(method, type))));
  }

  private void verify(Class<?> beanClass, String beanName) {
    Class<?> type = ClassUtils.getUserClass(beanClass);
    Map<Method, Guarded> methods = guardedByType.computeIfAbsent(type, GuardedVerifier::scan);
    if (methods.isEmpty()) {
      return;
    }
    boolean subclassed = !GuardedMethods.isInterfaceOnly(type) && needsSubclass(type, methods);
    methods.keySet().forEach(method -> requireInterceptable(method, type, subclassed));
    methods.keySet().forEach(method -> requireGuardableResult(method, type));
    if (subclassed && beans.containsBeanDefinition(beanName)) {
      beans
          .getBeanDefinition(beanName)
          .setAttribute(AutoProxyUtils.PRESERVE_TARGET_CLASS_ATTRIBUTE, true);
    }
  }

  private static Map<Method, Guarded> scan(Class<?> type) {
    Map<Method, Guarded> found = new LinkedHashMap<>();

    for (Method method :
        ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)) {
      Guarded guarded = GuardedMethods.find(method, type);
      if (guarded != null) {
        found.put(method, guarded);
      }
    }
    return found;
  }

  /** An interface proxy would hide a controller from Spring MVC, and the class's own methods. */
  private boolean needsSubclass(Class<?> type, Map<Method, Guarded> methods) {
    ProxyConfig proxies =
        beans.getBean(AopConfigUtils.AUTO_PROXY_CREATOR_BEAN_NAME, ProxyConfig.class);
    return proxies.isProxyTargetClass()
        || AnnotatedElementUtils.hasAnnotation(type, Controller.class)
        || methods.keySet().stream()
            .anyMatch(method -> GuardedMethods.interfacesWith(method, type).findAny().isEmpty());
  }

  private static void requireInterceptable(Method method, Class<?> type, boolean subclassed) {
    int modifiers = method.getModifiers();
    int barred =
        modifiers & (Modifier.PRIVATE | Modifier.STATIC | (subclassed ? Modifier.FINAL : 0));
    if (barred != 0) {
      String modifier = Modifier.toString(barred);
      throw refusal(
          method,
          type,
          "a proxy cannot reach a %s method".formatted(modifier),
          "Remove '%s', or guard only the method's caller".formatted(modifier));
    }
    if (subclassed && (Modifier.isFinal(type.getModifiers()) || type.isSealed())) {
      throw refusal(
          method, type, "a proxy cannot extend a final or sealed class", "Make it an open class");
    }
    if (subclassed && !GuardedMethods.isOverridable(method, type)) {
      throw refusal(
          method,
          type,
          "a proxy cannot reach a package-private method of another package",
          "Make it public");
    }
    PoolAnnotation other = GuardedMethods.otherPoolAnnotation(method);
    other = other != null ? other : GuardedMethods.otherPoolAnnotation(type);
    if (other != null) {
      throw refusal(
          method,
          type,
          "it is also %s, whose caller does not wait".formatted(other),
          "Keep one of the two");
    }
  }

  private static void requireGuardableResult(Method method, Class<?> type) {
    Class<?> lazy = ReturnKind.unguardableType(method, type);
    if (lazy != null) {
      throw refusal(
          method,
          type,
          "the work of its %s would go on outside the pool".formatted(lazy.getSimpleName()),
          "Return a finished value, a CompletableFuture or a Mono, or guard the methods that it calls");
    }
    if (KotlinDetector.isSuspendingFunction(method)
        && !(ReturnKind.isPresent("kotlinx.coroutines.reactor.MonoKt")
            && KotlinDetector.isKotlinReflectPresent())) {
      throw refusal(
          method,
          type,
          "Spring's proxies cannot follow a suspending function",
          "Add kotlinx-coroutines-reactor and kotlin-reflect");
    }
  }

  private static StartupException refusal(Method method, Class<?> type, String why, String fix) {
    return new StartupException(
        "@Guarded cannot apply to %s: %s".formatted(GuardedMethods.name(method, type), why), fix);
  }
}
