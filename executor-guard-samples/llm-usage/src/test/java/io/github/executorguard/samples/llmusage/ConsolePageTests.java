package io.github.executorguard.samples.llmusage;

import static java.util.concurrent.locks.LockSupport.parkNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.openqa.selenium.Keys.ENTER;
import static org.springframework.security.config.Customizer.withDefaults;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.durable.DeadWork;
import io.github.executorguard.durable.Durable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

/** The library's console, on the sample's pools. Needs what {@link PageTests} needs. */
@Timeout(300)
@Tag("monitoring")
class ConsolePageTests {
  private static final String MARKUP = "<i>as</i> & <b>text</b>";

  @TempDir private Path data;
  @AutoClose private final Browser browser = new Browser();
  private final SpringApplicationBuilder application = new SpringApplicationBuilder(Invoices.class);
  private Sample sample;
  private final CompletableFuture<Void> testEnded = new CompletableFuture<>();

  @EnableWebSecurity
  static class Login {
    @Bean
    SecurityFilterChain chain(HttpSecurity http, @Value("${csrf-cookie}") boolean cookie) {
      return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
          .formLogin(withDefaults())
          .csrf(cookie ? csrf -> csrf.spa() : withDefaults())
          .headers(h -> h.contentSecurityPolicy(csp -> csp.policyDirectives("script-src 'self'")))
          .build();
    }

    @Bean
    UserDetailsService users() {
      return new InMemoryUserDetailsManager(User.withUsername("ops").password("{noop}x").build());
    }
  }

  static class Invoices {
    private final List<String> attempts = new CopyOnWriteArrayList<>();

    @Durable(value = "billingExecutor", name = "send-invoice", maxAttempts = "1")
    void send(String failure) {
      attempts.add(failure);
      throw new IllegalStateException(failure);
    }

    int attempts() {
      return attempts.size();
    }
  }

  @AfterEach
  void stop() {
    testEnded.complete(null);
    sample.close();
  }

  @Test
  void putsTheWorstOf200PoolsFirstAndPollsOnlyTheOverview() {
    start(
        IntStream.rangeClosed(1, 198)
            .mapToObj("executor-guard.pools.pool-%d.core-size=1"::formatted)
            .toArray(String[]::new));
    open("/actuator/executorguard");
    browser.awaitText("#totals", "0 of 200");
    browser.press("tbody tr:nth-child(2) a", Keys.NULL);

    IntStream.range(0, 106).forEach(i -> hold("held"));
    browser.awaitText("tbody tr", "(?s)^usageExecutor.*5 of 5.*100 of 100");
    assertThat(browser.driver.switchTo().activeElement().getText()).isEqualTo("pool-1");
    assertThat(browser.requests())
        .isNotEmpty()
        .allMatch(
            url -> url.matches(Pattern.quote(sample.http.url) + ".*\\?(file=.*|view=overview)"));

    browser.find("#filter").sendKeys("Pool-198");
    browser.awaitText("tbody", "^pool-198\\s");
    assertThat(browser.console()).isEmpty();
    String none = "showOverview([], ''); return document.getElementById('pools').textContent";
    assertThat(browser.driver.executeScript(none)).asString().contains("has no pools");
  }

  /** Also takes the manual's picture. */
  @Test
  void tellsPoolsInDifferentStatesApart() throws Exception {
    start(
        "executor-guard.pools.reports.core-size=4",
        "executor-guard.pools.search.core-size=16",
        "executor-guard.pools.emails.core-size=4",
        "executor-guard.pools.thumbnails.core-size=8");
    sample.context.getBean(Invoices.class).send("The mail server refused the connection.");
    pool("reports").call("ReportService.export", () -> null);
    IntStream.range(0, 40)
        .forEach(i -> pool("reports").submitCompletable("ReportService.export", testEnded::join));
    Map.of("search", 11, "emails", 1, "thumbnails", 5).forEach(this::keepBusy);
    open("/actuator/executorguard");
    browser.setViewport(1280, 660);

    await()
        .atMost(Sample.PATIENCE)
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(() -> {
          // Enough to fill the pool each time, however long the browser takes in between.
          sample.http.post("/traffic", Map.of("chats", 400, "seconds", 1));
          assertThat(browser.text("tbody"))
              .containsPattern("(?s)^reports.*Stalled.*usageExecutor.*Saturated.*billingExecutor");
          assertThat(browser.text("#totals")).containsPattern("Dead calls\\s+1");
        });
    browser.screenshot("console.png");
  }

  @Test
  void namesWhatRunsAndKeepsEveryNameAsText() throws IOException {
    start(
        "executor-guard.pools.usageExecutor.fair=true",
        "executor-guard.pools.[깊은.풀].core-size=1",
        "management.endpoint.executorguard.access=read-only",
        "management.server.port=0",
        "management.server.address=127.0.0.1");
    hold(MARKUP);
    String port = sample.context.getEnvironment().getProperty("local.management.port");
    browser.setViewport(360, 1900);
    browser.preferDark();
    browser.driver.get("http://127.0.0.1:" + port + "/actuator/executorguard");
    browser.awaitText("#totals", "of 3");
    assertThat(browser.number("document.documentElement.scrollWidth")).isLessThanOrEqualTo(360);

    browser.screenshot("console-narrow.png");

    browser.press("[data-key=usageExecutor] a", ENTER);
    for (String section : List.of("#running", "#methods", "#keys")) {
      browser.awaitText(section, Pattern.quote(MARKUP));
    }
    browser.press("#running summary", ENTER);
    String age = browser.text("#running .amount");
    await().atMost(Sample.PATIENCE).until(() -> !browser.text("#running .amount").equals(age));
    assertThat(browser.text("#running pre")).contains("CompletableFuture.join");
    List<String> socketRead = List.of("sun.nio.ch.Net.poll(Net.java)", "a.Shop.pay(Shop.java:3)");
    assertThat(browser.driver.executeScript("return placeOf(arguments[0])", socketRead))
        .isEqualTo("Shop.pay(Shop.java:3)");
    assertThat(browser.driver.findElements(By.cssSelector("i, b"))).isEmpty();
    assertThat(browser.number("document.documentElement.scrollWidth")).isLessThanOrEqualTo(360);

    browser.screenshot("pool-narrow.png");

    assertThat(browser.text("#resize"))
        .contains("management.endpoint.executorguard.access=unrestricted")
        .doesNotContain("Apply");

    browser.press("#home", ENTER);
    browser.awaitText("#totals", "of 3");
    browser.press("[data-key='깊은.풀'] a", ENTER);
    browser.awaitText("#running", "No task is running");
    assertThat(browser.console()).isEmpty();

    testEnded.complete(null);
    sample.close();
    browser.awaitText("#problem", "does not answer. These figures are from");
  }

  @Test
  void resizesAndShowsARefusalAsText() {
    start();
    open("/actuator/executorguard#pool=usageExecutor");
    browser.awaitText("#state", "Healthy");
    browser.press("[name=maxSize]", "30", ENTER);
    browser.awaitText("#resize-result", "^Applied");
    assertThat(sample.pool.getMaxPoolSize()).isEqualTo(30);
    browser.awaitText("#advice", "connections-exhaustible");

    browser.press("[name=timeout]", MARKUP, ENTER);
    browser.awaitText("#resize-result", Pattern.quote("'" + MARKUP + "' is not a duration"));

    sample.pool.reconfigure(settings -> settings.maxSize(5));
    await()
        .atMost(Sample.PATIENCE)
        .until(() -> "5".equals(browser.find("[name=maxSize]").getDomProperty("value")));
    // No sizes are recommended while a busy machine makes the writes slow.
    await()
        .atMost(Sample.PATIENCE)
        .untilAsserted(() -> {
          sample.http.post("/traffic", Map.of("chats", 400, "seconds", 2));
          browser.press("#recommended", ENTER);
          assertThat(Integer.parseInt(browser.find("[name=coreSize]").getDomProperty("value")))
              .isGreaterThan(2);
        });
    browser.press("#apply", ENTER);
    browser.awaitText("#resize-result", "^Applied");
    assertThat(sample.pool.getCorePoolSize()).isGreaterThan(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void retriesAndDiscardsBehindALoginAndOtherPaths(boolean csrfCookie) throws IOException {
    application.sources(Login.class);
    start(
        "csrf-cookie=" + csrfCookie,
        "server.servlet.context-path=/shop",
        "management.endpoints.web.base-path=/ops",
        "management.endpoints.web.path-mapping.executorguard=pools");
    Invoices invoices = sample.context.getBean(Invoices.class);
    DeadWork dead = sample.context.getBean(DeadWork.class);
    invoices.send(MARKUP);
    open("/shop/ops/pools?pool=billingExecutor");
    logIn();
    browser.awaitText("#title", "^billingExecutor");
    browser.press("#home", ENTER);
    browser.awaitText("tbody tr", "^billingExecutor\\s*1 dead call");
    browser.press("tbody a", ENTER);
    browser.awaitText("#dead", Pattern.quote(MARKUP));

    browser.screenshot("pool-durable.png");

    browser.press("[aria-label='Retry all']", ENTER);
    browser.driver.switchTo().alert().accept();
    browser.awaitText("#dead-result", "Retrying 1 call");
    await().atMost(Sample.PATIENCE).until(() -> dead.count("billingExecutor") == 1);

    browser.driver.manage().deleteAllCookies();
    browser.awaitText("#problem", "login has expired");
    browser.press("#problem button", ENTER);
    logIn();
    browser.awaitText("#connection", "^Live");
    open("/shop/ops/pools#pool=billingExecutor");
    browser.awaitText("#dead", "send-invoice");
    browser.press(".dead-call [aria-label^=Retry]", ENTER);
    browser.awaitText("#dead-result", "Retrying 1 call");
    await().atMost(Sample.PATIENCE).until(() -> dead.count("billingExecutor") == 1);
    assertThat(invoices.attempts()).isEqualTo(3);

    browser.driver.navigate().refresh(); // or the row that the retry removes could be taken
    browser.awaitText("#dead", "send-invoice");
    browser.press("[aria-label^=Discard]", ENTER);
    browser.driver.switchTo().alert().accept();
    browser.awaitText("#dead-result", "Discarded 1 call");
    assertThat(dead.count("billingExecutor")).isZero();
  }

  private void start(String... settings) {
    sample =
        new Sample(
            application,
            data,
            Stream.concat(Stream.of("sample.demo=false"), Stream.of(settings))
                .toArray(String[]::new));
  }

  private void open(String path) {
    browser.setViewport(1280, 1150);
    browser.driver.get(sample.http.url + path);
  }

  private void logIn() {
    browser.awaitText("h2", "sign in");
    browser.press("#username", "ops");
    browser.press("#password", "x", ENTER);
  }

  private GuardedExecutor pool(String name) {
    return sample.context.getBean(name, GuardedExecutor.class);
  }

  private void keepBusy(String name, int threads) {
    IntStream.range(0, threads).forEach(i -> runAgainAndAgain(pool(name)));
  }

  private void runAgainAndAgain(GuardedExecutor pool) {
    if (!testEnded.isDone()) {
      pool.execute(() -> {
        parkNanos(ThreadLocalRandom.current().nextLong(20_000_000, 200_000_000));
        runAgainAndAgain(pool);
      });
    }
  }

  private void hold(String name) {
    sample.pool.submitCompletable(name, testEnded::join);
  }
}
