package io.github.executorguard.samples.llmusage;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, worked by keyboard alone, which can reach nothing but loopback. */
final class Browser implements AutoCloseable {
  final ChromeDriver driver;

  Browser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Program.onPath("chromium").toFile())
            .addArguments(
                "--headless",
                "--hide-scrollbars",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-dev-shm-usage",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (new UnixSystem().getUid() == 0) {
      options.addArguments("--no-sandbox");
    }
    // Given both programs, Selenium downloads nothing.
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(Program.onPath("chromedriver").toFile())
                .build(),
            options);
  }

  void setViewport(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  void preferDark() {
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", "dark"))));
  }

  /** Returns the address of all that the page has fetched. */
  List<String> requests() {
    String script = "return performance.getEntriesByType('resource').map(entry => entry.name)";
    return ((List<?>) driver.executeScript(script)).stream().map(Object::toString).toList();
  }

  long number(String expression) {
    return ((Number) driver.executeScript("return " + expression)).longValue();
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  String text(String selector) {
    return find(selector).getText();
  }

  void awaitText(String selector, String pattern) {
    Awaitility.await(selector)
        .atMost(Sample.PATIENCE)
        .ignoreExceptionsInstanceOf(WebDriverException.class) // not there yet, or just replaced
        .untilAsserted(() -> assertThat(text(selector)).containsPattern(pattern));
  }

  /** Tabs to a control, which must have a name for a screen reader, and types. */
  void press(String selector, CharSequence... keys) {
    WebElement control = find(selector);
    for (int tabs = 0; !driver.switchTo().activeElement().equals(control); tabs++) {
      assertThat(tabs).as("tabs to reach %s", selector).isLessThan(60);
      new Actions(driver).sendKeys(Keys.TAB).perform();
    }
    assertThat(control.getAccessibleName()).isNotBlank();
    new Actions(driver).sendKeys(keys).perform();
  }

  /** Returns the errors and warnings since the last call, refused and failed requests included. */
  List<String> console() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  void screenshot(String name) throws IOException {
    Files.write(Path.of("target", name), driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
