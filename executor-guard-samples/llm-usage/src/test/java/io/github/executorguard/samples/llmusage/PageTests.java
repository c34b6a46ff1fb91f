package io.github.executorguard.samples.llmusage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.openqa.selenium.Keys.ENTER;
import static org.openqa.selenium.Keys.SPACE;

import io.github.executorguard.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;

/** Needs {@code chromium} and {@code chromedriver} on PATH, and runs only when it is named. */
@Timeout(300)
@Tag("monitoring")
class PageTests {
  @AutoClose private final Browser browser = new Browser();
  @AutoClose private Sample sample;

  @BeforeEach
  void open(@TempDir Path data) {
    sample = new Sample(data, "executor-guard.shutdown.timeout=1s");
    browser.setViewport(1280, 950);
    browser.driver.get(sample.http.url);
    browser.awaitText("#submitted", "^106$");
  }

  @Test
  void batchingEndsTheDropsOfABurstAndASlowDatabaseIsNamed() throws IOException {
    browser.press("#steady", SPACE);
    browser.awaitText("#state", "Healthy");

    browser.press("#burst", ENTER);
    browser.awaitText("#state", "Saturated");
    browser.awaitText("#burst-result", "Sent 800 chats: [1-9]\\d* dropped");
    browser.awaitText("#queue-chart .now", "^0 of 100$");
    long dropped = sample.pool.snapshot().count(Outcome.DROPPED);
    browser.awaitText("#dropped", "^" + dropped + "$");
    for (String chart : List.of("#threads-chart", "#queue-chart", "#drops-chart")) {
      // In one step, since each redraw replaces the path.
      String height = "return document.querySelector(arguments[0] + ' path.area').getBBox().height";
      Number pixels = (Number) browser.driver.executeScript(height, chart);
      assertThat(pixels.intValue()).as(chart).isGreaterThan(10);
    }

    browser.press("#batching", SPACE);
    await()
        .atMost(Sample.PATIENCE)
        .until(() -> sample.http.get("/controls").get("batching").asBoolean());
    browser.press("#burst", ENTER);
    browser.awaitText("#burst-result", "Sent 800 chats: none dropped");
    browser.awaitText("#state", "Healthy");
    assertThat(sample.pool.snapshot().count(Outcome.DROPPED)).isEqualTo(dropped);

    browser.press("#batching", SPACE);
    browser.press("#billed", SPACE);
    browser.awaitText("#charges", "^[1-9]\\d");
    browser.press("#slow", SPACE);
    browser.awaitText("#delay", "500 ms");
    browser.awaitText("#state", "Slow downstream");
    browser.awaitText("#backlog", "^[1-9]");
    browser.awaitText("#queue-chart .now", "^([6-9]\\d|100) of");
    browser.screenshot("page.png");

    assertThat(browser.console()).isEmpty();
    assertThat(
            (List<?>)
                browser.driver.executeScript(
                    "return performance.getEntriesByType('resource').map(entry => entry.name)"))
        .isNotEmpty()
        .allMatch(url -> url.toString().startsWith(sample.http.url + "/"));
  }

  @Test
  void resizesShowsRefusalsAsTextAndSaysWhenTheServerIsGone() throws IOException {
    browser.press("[name=maxSize]", "30", ENTER);
    browser.awaitText("#resize-result", "^Applied");
    assertThat(sample.pool.getMaxPoolSize()).isEqualTo(30);
    browser.awaitText("#findings", "connections-exhaustible");

    browser.press("[name=coreSize]", "31", ENTER);
    browser.awaitText("#resize-result", "31");
    assertThat(sample.pool.getCorePoolSize()).isEqualTo(2);

    sample.pool.reconfigure(settings -> settings.maxSize(5));
    await()
        .atMost(Sample.PATIENCE)
        .until(() -> "5".equals(browser.find("[name=maxSize]").getDomProperty("value")));
    browser.press("#burst", ENTER);
    browser.awaitText("#burst-result", "^Sent");
    await()
        .atMost(Sample.PATIENCE)
        .until(() -> "false".equals(browser.find("#recommended").getDomAttribute("aria-disabled")));
    browser.press("#recommended", ENTER);
    browser.awaitText("#resize-result", "^Applied");
    assertThat(sample.pool.getCorePoolSize()).isGreaterThan(2);

    String markup = "<i>as</i> & <b>text</b>";
    sample.pool.submitCompletable(markup, () -> null);
    browser.awaitText("#methods", Pattern.quote(markup));
    browser.press("[name=timeout]", markup, ENTER);
    browser.awaitText("#resize-result", Pattern.quote("'" + markup + "' is not a duration"));
    assertThat(browser.driver.findElements(By.cssSelector("i, b"))).isEmpty();

    browser.setViewport(360, 2100);
    browser.driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", "dark"))));
    sample.pool.submitCompletable("after the resize", () -> null);
    browser.awaitText("#methods", "after the resize");
    assertThat((Long) browser.driver.executeScript("return document.documentElement.scrollWidth"))
        .isLessThanOrEqualTo(360);
    browser.screenshot("page-narrow.png");

    sample.close();
    browser.awaitText("#state", "No answer");
  }
}
