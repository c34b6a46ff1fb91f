package io.github.executorguard.internal.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.executorguard.AsyncTracker;
import io.github.executorguard.TaskKey;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class KeyExpressionCheckTests {
  record Tenant(String id) {}

  record Event(Tenant tenant, List<Tenant> others, Map<String, String> headers, Class<?> type) {}

  static class Open {
    public boolean isEu() {
      return true;
    }

    public String getxRef() {
      return "";
    }
  }

  interface Sample {
    @TaskKey("")
    void work(Event event, Open open, long number, String[] parts, CharSequence text);
  }

  private static KeyExpressionCheck check(String expression) {
    KeyedMethod sample = KeyedMethod.allOf(Sample.class).get(0);
    return new KeyExpressionCheck(
        new KeyedMethod(Sample.class, sample.method(), expression, false, sample.variables()),
        new StaticListableBeanFactory(Map.of("tenants", "", "my.bean", "")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "#event.tenant.id.toLowerCase()",
        "#p0?.tenant()?.id ?: 'none'",
        "#a2 % 16 + #number.class.name",
        "#parts.length + #parts[0] + #text.blank",
        "#open.eu ? #open.xRef : null",
        "#event.headers[tenant] + #event.headers['x']",
        "#event.others.?[id != null and #this.id.empty].![id]",
        "#event.type.SOME_CONSTANT",
        "{name: #number}.toString()",
        "(#id = #event.tenant.id) == null ? 'x' : #id",
        "@tenants.of(#event, methodName) + @'my.bean'",
        "methodName + #root.args[0].anything + target.anything + #root.method.name",
        "#a2 instanceof T(long) or #parts instanceof T(String[])",
        "T(java.util.Objects).hash(#event) + new String(#text)"
      })
  void aValidExpressionPasses(String expression) {
    assertThat(check(expression).warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          "" | does not parse
          "#event." | does not parse
          "#{event}" | does not parse
          ${tenant} | does not parse
          "#evnt.tenant" | uses #evnt, which is not a parameter
          "#p5" | uses #p5, which is not a parameter
          "@tenants.of(#evnt)" | uses #evnt, which is not a parameter
          "@tenant.of(#event)" | uses @tenant, which is not a bean
          "T(Objects).hash(#event)" | uses T(Objects), which is not a type
          event.tenant | uses event with no # before it
          "'eu-' + number" | uses number with no # before it
          "#event.tennant" | uses 'tennant', which
          "#event.tenant?.idd" | uses 'idd', which
          "#event.getTenant()" | uses 'getTenant', which
          "#number.id" | which java.lang.Long does not have
          """)
  void aMistakeIsNamed(String expression, String message) {
    assertThatThrownBy(() -> check(expression)).hasMessageContainingAll("Sample.work", message);
  }

  @Test
  void aPropertyThatASubclassMayHaveIsOnlyWarnedOf() {
    assertThat(check("#open.region").warnings()).singleElement().asString().contains("'region'");
  }

  @Test
  void aClassWithoutParameterNamesIsToldSo() throws Exception {
    // The JDK is compiled without them.
    KeyedMethod unnamed =
        new KeyedMethod(
            Function.class, Function.class.getMethod("apply", Object.class), "#t", false, Map.of());
    assertThatThrownBy(() -> new KeyExpressionCheck(unnamed, null))
        .hasMessageContaining("-parameters");
  }

  static class UsesOwnType {
    @TaskKey("T(io.github.executorguard.Reason).FULL")
    String key() {
      return "";
    }
  }

  @Test
  void aTypeIsFoundWhateverTheCallersClassLoader() throws Exception {
    ProxyFactory proxies = new ProxyFactory(new UsesOwnType());
    proxies.addAdvice((MethodInterceptor) new KeyExpressions(null)::keyOf);
    FutureTask<String> key = new FutureTask<>(((UsesOwnType) proxies.getProxy())::key);
    Thread caller = new Thread(key);
    caller.setContextClassLoader(ClassLoader.getPlatformClassLoader());
    caller.start();

    assertThat(key.get()).isEqualTo("FULL");
  }

  @EnableAsync
  static class WithAsync {}

  static class Misspelt {
    @Async
    @TaskKey("#tennant")
    void work(String tenant) {}
  }

  @Test
  void plainSpringDoesNotStartWithABadExpression() {
    assertThatThrownBy(() ->
            new AnnotationConfigApplicationContext(
                    WithAsync.class, AsyncTracker.class, Misspelt.class)
                .close())
        .hasMessageContaining("uses #tennant, which is not a parameter");
  }
}
