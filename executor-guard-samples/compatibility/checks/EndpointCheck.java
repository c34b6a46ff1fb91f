package example;

import io.github.executorguard.GuardedExecutor;
import java.net.http.HttpResponse;
import org.springframework.stereotype.Component;

/** The endpoint reports, has a page and takes a partial change, and health has each pool. */
@Component
class EndpointCheck implements Check {
  private static final String RESIZED = "/actuator/executorguard/resized";

  private final Http http;
  private final GuardedExecutor pool;

  EndpointCheck(Http http, GuardedExecutor resized) {
    this.http = http;
    this.pool = resized;
  }

  @Override
  public void run() throws Exception {
    expectIn(http.get("/actuator/executorguard").body(), "\"깊은.풀\":{");
    expectIn(http.get("/actuator/executorguard", "*/*").body(), "\"깊은.풀\":{");
    expectIn(http.get("/actuator/executorguard", "text/html,*/*;q=0.8").body(), "<!doctype html>");
    expectIn(
        http.get("/actuator/executorguard?file=console.css", "text/css,*/*;q=0.1")
            .headers()
            .firstValue("Content-Type")
            .orElseThrow(),
        "text/css");
    expectIn(http.get("/actuator/executorguard?view=overview").body(), "\"깊은.풀\":{");
    expect(http.get(RESIZED).statusCode(), 200);
    expect(http.get("/actuator/executorguard/absent").statusCode(), 404);

    expect(http.post(RESIZED, "{\"coreSize\": 3}").statusCode(), 200);
    HttpResponse<String> invalid = http.post(RESIZED, "{\"maxSize\": 2}");
    expect(invalid.statusCode(), 400);
    expectIn(invalid.body(), "is below core-size 3");
    expect(http.post(RESIZED, "{\"coreSize\": 2, \"maxSise\": 9}").statusCode(), 400);
    expect(pool.getCorePoolSize() + "/" + pool.getMaxPoolSize(), "3/4");

    HttpResponse<String> health = http.get("/actuator/health");
    expect(health.statusCode(), 200);
    expectIn(health.body(), "\"usageExecutor\":{");
  }
}
