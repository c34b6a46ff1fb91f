package example;

import io.github.executorguard.GuardedExecutor;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Under Boot's default security, the page needs a login and has the CSRF token for a resize. */
@Component
class ConsoleCheck implements Check {
  private static final String LOGIN =
      "Basic " + Base64.getEncoder().encodeToString("user:secret".getBytes());

  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .cookieHandler(new CookieManager())
          .build();
  private final Environment environment;
  private final GuardedExecutor pool;

  ConsoleCheck(Environment environment, GuardedExecutor resized) {
    this.environment = environment;
    this.pool = resized;
  }

  @Override
  public void run() throws Exception {
    expect(send(request("").header("Accept", "text/html")).statusCode(), 302);
    expect(send(request("").header("X-Requested-With", "XMLHttpRequest")).statusCode(), 401);

    String page = send(request("").headers("Accept", "text/html", "Authorization", LOGIN)).body();
    Matcher csrf = Pattern.compile("csrf-header=\"(.+?)\" data-csrf-token=\"(.+?)\"").matcher(page);
    expect(csrf.find(), true);

    HttpRequest.Builder resize =
        request("/resized")
            .headers("Content-Type", "application/json", "Authorization", LOGIN)
            .POST(HttpRequest.BodyPublishers.ofString("{\"coreSize\": 3}"));
    send(resize);
    expect(pool.getCorePoolSize(), 1);
    expect(send(resize.header(csrf.group(1), csrf.group(2))).statusCode(), 200);
    expect(pool.getCorePoolSize(), 3);
  }

  private HttpRequest.Builder request(String path) {
    String port = environment.getRequiredProperty("local.management.port");
    return HttpRequest.newBuilder(
        URI.create("http://127.0.0.1:" + port + "/actuator/executorguard" + path));
  }

  private HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
