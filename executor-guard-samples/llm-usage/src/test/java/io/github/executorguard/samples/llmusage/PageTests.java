package io.github.executorguard.samples.llmusage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.openqa.selenium.Keys.ENTER;
import static org.openqa.selenium.Keys.SPACE;

import io.github.executorguard.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Needs {@code chromium} and {@code chromedriver} on PATH, and runs only when it is named. */
@Timeout(300)
@Tag("monitoring")
class PageTests {
  @AutoClose private final Browser browser = new Browser();
  @AutoClose private Sample sample;

  @Test
  void showsTheDropsOfEachBurstAndNamesASlowDatabase(@TempDir Path data) throws IOException {
    sample = new Sample(data, "executor-guard.shutdown.timeout=1s");
    browser.setViewport(1280, 1000);
    browser.driver.get(sample.http.url);
    awaitInConsole("#counts", "Submitted\\s+106\\s");

    browser.press("#steady", SPACE);
    awaitInConsole("#state", "Healthy");
    browser.press("#burst", ENTER);
    awaitInConsole("#state", "Saturated");
    browser.awaitText("#result", "Sent 800 chats: [1-9]\\d* dropped");
    awaitInConsole("#queue-chart", "queued 0\\s*capacity 100");
    long dropped = sample.pool.snapshot().count(Outcome.DROPPED);
    awaitInConsole("#counts", "Lost\\s+" + dropped + "\\s");
    browser.driver.switchTo().frame(0);
    for (String area :
        List.of("#tasks-chart .fill.red", "#threads-chart .fill", "#queue-chart .fill")) {
      assertThat(browser.number("document.querySelector('%s').getBBox().height".formatted(area)))
          .as(area)
          .isGreaterThan(5);
    }
    browser.driver.switchTo().defaultContent();

    browser.press("#batching", SPACE);
    await()
        .atMost(Sample.PATIENCE)
        .until(() -> sample.http.get("/controls").get("batching").asBoolean());
    browser.press("#burst", ENTER);
    // A pause of half a second drops some. BatchingTests shows, at any speed, that the batches fit.
    browser.awaitText("#burst[aria-disabled=false]", ".");
    boolean none = sample.pool.snapshot().count(Outcome.DROPPED) == dropped;
    assertThat(browser.text("#result"))
        .matches(none ? "Sent 800 chats: none dropped." : "Sent 800 chats: \\w+ dropped.");
    awaitInConsole("#state", "Healthy");

    browser.press("#batching", SPACE);
    browser.press("#billed", SPACE);
    await()
        .atMost(Sample.PATIENCE)
        .until(() -> sample.http.get("/billing").get("charges").asLong() >= 10);
    browser.press("#slow", SPACE);
    awaitInConsole("#state", "Slow downstream");
    awaitInConsole("#queue-chart", "queued ([6-9]\\d|100)");
    browser.screenshot("sample.png");
    assertThat(browser.console()).isEmpty();
  }

  private void awaitInConsole(String selector, String pattern) {
    browser.driver.switchTo().frame(0);
    browser.awaitText(selector, pattern);
    browser.driver.switchTo().defaultContent();
  }
}
