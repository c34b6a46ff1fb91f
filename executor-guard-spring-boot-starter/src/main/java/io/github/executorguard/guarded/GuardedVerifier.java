package io.github.executorguard.guarded;

import io.github.executorguard.Guarded;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.framework.ProxyConfig;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Stops the start if a {@code @Guarded} could not take effect. A bean is checked when it is
 * created, before Spring tries to proxy it, and one that is not yet created by its declared type.
 */
final class GuardedVerifier
    implements InstantiationAwareBeanPostProcessor, SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;
  private final Map<Class<?>, Map<Method, Guarded>> guardedByType = new ConcurrentHashMap<>();

  GuardedVerifier(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public boolean postProcessAfterInstantiation(Object bean, String beanName) {
    verify(bean.getClass(), beanName);
    return true;
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (String name : beans.getBeanDefinitionNames()) {
      Class<?> type = beans.getType(name, false);
      if (type != null && !Proxy.isProxyClass(type)) {
        verify(type, name);
      }
    }
    // Only now, since this creates the pools, whose decorators may depend on any bean.
    guardedByType.forEach(
        (type, methods) ->
            methods.forEach(
                (method, guarded) ->
                    NamedPools.get(beans, guarded, GuardedMethods.name(method, type))));
  }

  private void verify(Class<?> beanClass, String beanName) {
    Class<?> type = ClassUtils.getUserClass(beanClass);
    Map<Method, Guarded> methods = guardedByType.computeIfAbsent(type, GuardedVerifier::scan);
    if (methods.isEmpty()) {
      return;
    }
    boolean subclassed = !GuardedMethods.isInterfaceOnly(type) && needsSubclass(type, methods);
    for (Method method : methods.keySet()) {
      String fault = fault(method, type, subclassed);
      if (fault != null) {
        throw new IllegalStateException(
            "@Guarded cannot apply to %s: %s.".formatted(GuardedMethods.name(method, type), fault));
      }
    }
    if (subclassed && beans.containsBeanDefinition(beanName)) {
      beans
          .getBeanDefinition(beanName)
          .setAttribute(AutoProxyUtils.PRESERVE_TARGET_CLASS_ATTRIBUTE, true);
    }
  }

  private static Map<Method, Guarded> scan(Class<?> type) {
    Map<Method, Guarded> found = new LinkedHashMap<>();
    if (GuardedMethods.isCandidate(type) && isLinkable(type)) {
      for (Method method :
          ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)) {
        Guarded guarded = GuardedMethods.find(method, type);
        if (guarded != null) {
          found.put(method, guarded);
        }
      }
    }
    return found;
  }

  /** A lazy bean's class may mention one that is absent, and harms nobody while it is unused. */
  private static boolean isLinkable(Class<?> type) {
    try {
      ReflectionUtils.getAllDeclaredMethods(type);
      return true;
    } catch (IllegalStateException e) {
      return false;
    }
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

  private static @Nullable String fault(Method method, Class<?> type, boolean subclassed) {
    int modifiers = method.getModifiers();
    int barred =
        modifiers & (Modifier.PRIVATE | Modifier.STATIC | (subclassed ? Modifier.FINAL : 0));
    if (barred != 0) {
      return "a proxy cannot reach a %1$s method. Remove '%1$s', or guard only the method's caller"
          .formatted(Modifier.toString(barred));
    }
    if (subclassed && (Modifier.isFinal(type.getModifiers()) || type.isSealed())) {
      return "a proxy cannot extend a final or sealed class. Make it an open class";
    }
    if (subclassed && !GuardedMethods.isOverridable(method, type)) {
      return "a proxy cannot reach a package-private method of another package. Make it public";
    }
    String other = GuardedMethods.handOff(method);
    other = other != null ? other : GuardedMethods.handOff(type);
    return other == null
        ? null
        : "it is also @%s, whose caller does not wait. Keep one of the two".formatted(other);
  }
}
