package io.github.executorguard.internal.boot.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** Builds an environment with Boot's own loaders. Each source overrides those before it. */
final class Environments {
  private final ConfigurableEnvironment environment = new AbstractEnvironment() {};

  static Environments yaml(String text) {
    return new Environments().andYaml(text);
  }

  static Environments properties(String... lines) {
    return new Environments().andProperties(lines);
  }

  Environments andYaml(String text) {
    return load(new YamlPropertySourceLoader(), text);
  }

  Environments andProperties(String... lines) {
    return load(new PropertiesPropertySourceLoader(), String.join("\n", lines));
  }

  Environments andVariables(Map<String, Object> variables) {
    environment
        .getPropertySources()
        .addFirst(new SystemEnvironmentPropertySource("systemEnvironment", variables));
    return this;
  }

  private Environments load(PropertySourceLoader loader, String text) {
    String name = "file" + environment.getPropertySources().size();
    try {
      loader
          .load(name, new ByteArrayResource(text.getBytes(UTF_8), name))
          .forEach(environment.getPropertySources()::addFirst);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  ExecutorGuardSettings settings() {
    return ExecutorGuardSettings.from(environment);
  }
}
