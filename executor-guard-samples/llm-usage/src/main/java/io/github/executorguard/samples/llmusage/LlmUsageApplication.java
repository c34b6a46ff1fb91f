package io.github.executorguard.samples.llmusage;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** The pools are declared in {@code application.yml}, and nowhere in the code. */
@SpringBootApplication(proxyBeanMethods = false)
public class LlmUsageApplication {
  public static void main(String[] args) {
    SpringApplication.run(LlmUsageApplication.class, args);
  }
}
