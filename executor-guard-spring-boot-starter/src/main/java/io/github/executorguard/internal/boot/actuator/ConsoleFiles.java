package io.github.executorguard.internal.boot.actuator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_NOT_FOUND;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.MimeType;

/**
 * The console's files. The page links them by a query alone, as in {@code ?file=console.js}, so the
 * links hold under any path or proxy. None is inline, which a content security policy might refuse.
 */
final class ConsoleFiles {
  static final String FOLDER = "io/github/executorguard/console/";
  private static final Set<String> LINKED =
      Set.of("console.css", "elements.js", "charts.js", "server.js", "views.js", "console.js");

  private ConsoleFiles() {}

  static WebEndpointResponse<Object> serve(String name) {
    return LINKED.contains(name)
        ? respond(read(name), name.endsWith(".css") ? "css" : "javascript")
        : EndpointRequests.refuse(
            STATUS_NOT_FOUND, "The console has no file '%s'.".formatted(name));
  }

  static WebEndpointResponse<Object> respond(String text, String subtype) {
    return new WebEndpointResponse<>(text.getBytes(UTF_8), new MimeType("text", subtype, UTF_8));
  }

  static String read(String name) {
    try {
      return new ClassPathResource(FOLDER + name, ConsoleFiles.class.getClassLoader())
          .getContentAsString(UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
