package io.github.executorguard.internal.boot.durable.declaration;

import io.github.executorguard.Guarded;
import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.scan.PoolLookup;
import io.github.executorguard.internal.boot.startup.StartupException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

/** A bean's {@link Durable} method, known to be of a kind that can be stored and run. */
public record DurableMethod(
    String pool, String name, String beanName, Class<?> beanType, Method method) {
  private static final Pattern NAME = Pattern.compile("[^\\p{Cc}\\p{Zl}\\p{Zp}]+");
  private static final int MAX_NAME_LENGTH = 100;

  /** Finds and checks the durable methods of a bean's class. */
  public static List<DurableMethod> of(
      ConfigurableBeanFactory beans, String beanName, Class<?> type) {
    Class<?> beanType = ClassUtils.getUserClass(type);
    Map<Method, Durable> found =
        MethodIntrospector.selectMethods(
            beanType, (MethodIntrospector.MetadataLookup<Durable>) DurableMethod::annotationOn);
    return found.entrySet().stream()
        .map(e -> checked(beans, e.getValue(), beanName, beanType, e.getKey()))
        .toList();
  }

  public static @Nullable Durable annotationOn(Method method) {
    return AnnotatedElementUtils.findMergedAnnotation(method, Durable.class);
  }

  private static DurableMethod checked(
      ConfigurableBeanFactory beans,
      Durable durable,
      String beanName,
      Class<?> beanType,
      Method method) {
    DurableMethod found =
        new DurableMethod(
            PoolLookup.resolveName(beans, durable.value()),
            durable.name(),
            beanName,
            beanType,
            method);
    found.require(
        method.getReturnType() == void.class && method.getParameterCount() == 1,
        "must return void and take one argument",
        "Put several values in a record");
    found.require(
        (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0,
        "must not be private or static: its calls could not be intercepted",
        "Remove that modifier");
    found.require(
        !found.name.isBlank()
            && found.name.length() <= MAX_NAME_LENGTH
            && NAME.matcher(found.name).matches(),
        "needs a name of 1 to 100 characters on one line",
        "Change its name attribute");
    found.require(
        !found.has(Async.class) && !found.has(Guarded.class),
        "must not also be @Async or @Guarded, on itself or its class: it already runs on a pool",
        "Keep one of the annotations");
    return found;
  }

  private boolean has(Class<? extends Annotation> annotation) {
    return AnnotatedElementUtils.hasAnnotation(method, annotation)
        || AnnotatedElementUtils.hasAnnotation(beanType, annotation);
  }

  public void require(boolean condition, String problem, String fix) {
    if (!condition) {
      throw refusal(problem, fix);
    }
  }

  public StartupException refusal(String problem, String fix) {
    return new StartupException("@Durable method " + this + " " + problem, fix);
  }

  /** The argument's declared type, with the class's type variables filled in. */
  public Type payloadType() {
    Type declared = method.getGenericParameterTypes()[0];
    return declared instanceof Class<?> plain
        ? ClassUtils.resolvePrimitiveIfNecessary(plain)
        : GenericTypeResolver.resolveType(declared, beanType);
  }

  /** The method as a proxy has it: an interface's may have other parameter types. */
  public Method asSeenOn(Object proxy) {
    if (!AopUtils.isJdkDynamicProxy(proxy)) {
      return method;
    }
    return Arrays.stream(proxy.getClass().getInterfaces())
        .flatMap(type -> Arrays.stream(type.getMethods()))
        .filter(declared -> declared.getName().equals(method.getName()))
        .filter(declared -> AopUtils.getMostSpecificMethod(declared, beanType).equals(method))
        .findFirst()
        .orElseThrow(() ->
            refusal(
                "must be declared by an interface: its bean has a JDK proxy",
                "Declare it there, or set spring.aop.proxy-target-class to true"));
  }

  @Override
  public String toString() {
    return beanType.getName() + "." + method.getName();
  }
}
