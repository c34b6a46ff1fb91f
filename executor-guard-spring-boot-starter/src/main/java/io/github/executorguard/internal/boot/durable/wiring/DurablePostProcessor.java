package io.github.executorguard.internal.boot.durable.wiring;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.durable.declaration.DurableMethod;
import io.github.executorguard.internal.boot.durable.declaration.SelfCalls;
import io.github.executorguard.internal.boot.durable.execution.MethodRunner;
import io.github.executorguard.internal.boot.scan.BeanScanner;
import io.github.executorguard.internal.boot.scan.BeanScanner.PoolAnnotation;
import io.github.executorguard.internal.boot.scan.PoolLookup;
import io.github.executorguard.internal.keys.KeyExpressions;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AbstractBeanFactoryAwareAdvisingPostProcessor;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.util.function.SingletonSupplier;

/**
 * Finds the {@link Durable} methods and turns their calls into rows. Its advice goes ahead of a
 * bean's other advice, which therefore applies when the method runs, as with {@code @Async}.
 */
@SuppressWarnings("serial") // like its parent, serializable in name only
final class DurablePostProcessor extends AbstractBeanFactoryAwareAdvisingPostProcessor
    implements SmartInitializingSingleton {
  private record MethodKey(String pool, String name) {}

  private final Map<MethodKey, DurableMethod> methods = new ConcurrentHashMap<>();
  private final Map<MethodClassKey, DurableMethod> called = new ConcurrentHashMap<>();
  private final Supplier<DurablePools> pools =
      SingletonSupplier.of(() -> beans().getBean(DurablePools.class));
  private final Supplier<KeyExpressions> keys =
      SingletonSupplier.of(() -> new KeyExpressions(beans()));
  private final BeanScanner scanner;
  private @Nullable ConfigurableListableBeanFactory beans;

  /** The methods that were known at the start, and so are polled for. Null until then. */
  private volatile @Nullable Set<MethodKey> polled;

  DurablePostProcessor(BeanScanner scanner, boolean proxyTargetClass) {
    this.scanner = scanner;
    setProxyTargetClass(proxyTargetClass);
    setBeforeExistingAdvisors(true);
    advisor =
        new DefaultPointcutAdvisor(
            new AnnotationMatchingPointcut(null, Durable.class, true),
            (MethodInterceptor) this::intercept);
  }

  @Override
  public void setBeanFactory(BeanFactory beanFactory) {
    super.setBeanFactory(beanFactory);
    beans = (ConfigurableListableBeanFactory) beanFactory;
  }

  private ConfigurableListableBeanFactory beans() {
    return requireNonNull(beans);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    List<DurableMethod> found = register(beanName, AopProxyUtils.ultimateTargetClass(bean));
    if (found.isEmpty()) {
      return bean;
    }
    Object proxy = super.postProcessAfterInitialization(bean, beanName);
    found.forEach(method -> requireIntercepted(method, proxy));
    return proxy;
  }

  /** Also finds the methods of lazy beans, whose stored calls must run before any new call. */
  @Override
  public void afterSingletonsInstantiated() {
    scanner.forEachBean(
        PoolAnnotation.DURABLE,
        (name, type) -> {
          if (!beans().containsBeanDefinition(name) || beans().containsSingleton(name)) {
            return;
          }
          if (!Modifier.isAbstract(type.getModifiers())) {
            register(name, type);
          } else if (beans().getBeanDefinition(name).isSingleton()) {
            beans().getBean(name); // only the bean itself shows its class
          }
        });
    polled = Set.copyOf(methods.keySet());
    methods.values().forEach(method -> pools.get().open(method));
  }

  private List<DurableMethod> register(String beanName, Class<?> type) {
    if (!scanner.has(type, PoolAnnotation.DURABLE)) {
      return List.of();
    }
    if (beans().containsBeanDefinition(ScopedProxyUtils.getTargetBeanName(beanName))) {
      return List.of(); // it passes each call to its target, which is advised
    }
    List<DurableMethod> found = DurableMethod.of(beans(), beanName, type);
    for (DurableMethod method : found) {
      method.require(
          beans().containsBean(beanName),
          "must be on a bean that can be looked up by its name",
          "Declare it as a top-level bean");
      DurableMethod first =
          methods.putIfAbsent(new MethodKey(method.pool(), method.name()), method);
      if (first != null && !isSame(first, method)) {
        throw method.refusal(
            "of bean '%s' has the name '%s', as has %s of bean '%s'"
                .formatted(beanName, method.name(), first, first.beanName()),
            "Give each its own");
      }
    }
    return found;
  }

  /** A lazy bean may turn out to be a subclass of its declared type. */
  private static boolean isSame(DurableMethod declared, DurableMethod actual) {
    return declared.beanName().equals(actual.beanName())
        && AopUtils.getMostSpecificMethod(declared.method(), actual.beanType())
            .equals(actual.method());
  }

  private static void requireIntercepted(DurableMethod method, Object proxy) {
    method.require(
        AopUtils.isAopProxy(proxy),
        "is on a bean that cannot be proxied",
        "Move it to an ordinary bean");
    method.require(
        !Modifier.isFinal(method.asSeenOn(proxy).getModifiers()),
        "must not be final: its calls could not be intercepted",
        "Remove that modifier");
    List<String> callers = SelfCalls.to(method);
    method.require(
        callers.isEmpty(),
        "is called on 'this' by %s, which would run it at once and store nothing"
            .formatted(callers),
        "Move it to another bean, or call it through an ObjectProvider of its own");
  }

  private @Nullable Object intercept(MethodInvocation call) throws Throwable {
    Class<?> type = AopProxyUtils.ultimateTargetClass(requireNonNull(call.getThis()));
    DurableMethod method =
        called.computeIfAbsent(
            new MethodClassKey(call.getMethod(), type), key -> find(call.getMethod(), type));
    if (MethodRunner.enters(method)) {
      return call.proceed();
    }
    Set<MethodKey> known = polled;
    if (known != null && !known.contains(new MethodKey(method.pool(), method.name()))) {
      throw new IllegalStateException(
          ("Nothing was stored: @Durable method %s is on lazy bean '%s', whose declared type hides"
                  + " it, so its calls would not run after a restart. Declare the bean by its"
                  + " class, or with @Lazy(false).")
              .formatted(method, method.beanName()));
    }
    pools.get().store(method, call.getArguments()[0], () -> keys.get().keyOf(call));
    return null;
  }

  private DurableMethod find(Method method, Class<?> type) {
    Durable durable =
        requireNonNull(DurableMethod.annotationOn(AopUtils.getMostSpecificMethod(method, type)));
    return requireNonNull(
        methods.get(
            new MethodKey(PoolLookup.resolveName(beans(), durable.value()), durable.name())));
  }
}
