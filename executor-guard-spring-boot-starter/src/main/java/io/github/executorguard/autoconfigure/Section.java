package io.github.executorguard.autoconfigure;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/** The winning property of each key under one prefix: a pool's, a profile's or the global one. */
final class Section {
  private record Entry(String fullKey, Property property) {}

  private final String prefix;
  private final Environment environment;
  private final Map<String, Entry> entries = new HashMap<>();

  Section(String prefix, Environment environment) {
    this.prefix = prefix;
    this.environment = environment;
  }

  /** Sets a key, over whatever a weaker source said. */
  void put(String key, Property property) {
    Entry earlier = entries.put(key, new Entry(prefix + "." + key, property));
    if (earlier != null
        && earlier.property().sharesSourceWith(property)
        && !earlier.property().text().equals(property.text())) {
      throw invalid(
          key,
          "is also set to '%s' as %s"
              .formatted(earlier.property().text(), earlier.property().name()),
          "Remove one of the two");
    }
  }

  /** Takes the keys that this section does not have from another. */
  void inherit(Section defaults) {
    defaults.entries.forEach(entries::putIfAbsent);
  }

  boolean has(String key) {
    return entries.containsKey(key);
  }

  /** Returns a key's value, or null if it is absent or empty. */
  <T> @Nullable T get(String key, Class<T> type) {
    Entry entry = entries.get(key);
    if (entry == null) {
      return null;
    }
    String text;
    try {
      text = environment.resolveRequiredPlaceholders(entry.property().text()).strip();
    } catch (IllegalArgumentException unresolved) {
      throw invalid(
          key,
          "has a placeholder that cannot be resolved",
          "Define it, or give it a default as in ${NAME:default}");
    }
    if (text.isEmpty() || (text.equalsIgnoreCase("none") && Values.mayBeNone(key))) {
      return null;
    }
    return Values.parse(text, type, (problem, fix) -> invalid(key, problem, fix));
  }

  /** Describes what is wrong with a key, under the name and at the place where it was set. */
  StartupException invalid(String key, String problem, String fix) {
    Entry entry = entries.get(key);
    if (entry == null) {
      return new StartupException(prefix + "." + key + " " + problem, fix, null);
    }
    String written = entry.property().text();
    return new StartupException(
        "%s '%s' %s".formatted(entry.fullKey(), shown(written), problem),
        fix,
        entry.property().origin());
  }

  private String shown(String written) {
    try {
      return environment.resolvePlaceholders(written);
    } catch (IllegalArgumentException circular) {
      return written;
    }
  }
}
