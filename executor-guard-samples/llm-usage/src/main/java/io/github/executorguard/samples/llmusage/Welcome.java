package io.github.executorguard.samples.llmusage;

import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Prints what to try once the server is up. */
@Component
class Welcome {
  @EventListener
  void print(ApplicationReadyEvent event) {
    String port = event.getApplicationContext().getEnvironment().getProperty("local.server.port");
    System.out.println(
        """

        Serving. The model is a local stand-in. Open URL/ to watch the pool, or try:
          curl URL/chat -H 'Content-Type: application/json' -d '{"prompt": "Hello there"}'
          curl URL/chat -H 'Content-Type: application/json' -d '{"prompt": "Hi", "account": "acme"}'
          curl URL/usage URL/billing
          curl URL/actuator/executorguard/usageExecutor
          curl URL/actuator/metrics/llm.usage.async.dropped
          curl URL/actuator/prometheus
        """
            .replace("URL", "http://127.0.0.1:" + port));
  }
}
