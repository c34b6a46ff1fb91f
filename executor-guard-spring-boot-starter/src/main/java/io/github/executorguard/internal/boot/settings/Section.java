package io.github.executorguard.internal.boot.settings;

import io.github.executorguard.internal.boot.startup.StartupException;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.unit.DataSize;

/** The property that applies for each key of one pool, of one profile, or of the global keys. */
final class Section {
  private record KeyedProperty(String fullKey, RawProperty property) {}

  private final String prefix;
  private final Environment environment;
  private final Map<String, KeyedProperty> entries = new HashMap<>();

  Section(String prefix, Environment environment) {
    this.prefix = prefix;
    this.environment = environment;
  }

  /** Sets a key, replacing its value from a source of lower precedence. */
  void put(String key, RawProperty property) {
    KeyedProperty earlier = entries.put(key, new KeyedProperty(prefix + "." + key, property));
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

  boolean isEmpty() {
    return entries.isEmpty();
  }

  boolean has(String key) {
    return entries.containsKey(key);
  }

  /** Returns the dashed keys of a record and of its nested records, each with its type. */
  static Map<String, Class<?>> keysOf(Class<?> type) {
    Map<String, Class<?>> keys = new LinkedHashMap<>();
    for (RecordComponent part : type.getRecordComponents()) {
      String key = Spelling.dashed(part.getName());
      if (part.getType().isRecord()) {
        keysOf(part.getType()).forEach((nested, kind) -> keys.put(key + "." + nested, kind));
      } else {
        keys.put(key, ClassUtils.resolvePrimitiveIfNecessary(part.getType()));
      }
    }
    return keys;
  }

  <T> T bind(Class<T> type) {
    return bind(type, key -> true);
  }

  /** Binds the chosen keys to a record with Boot's binder. The others keep their defaults. */
  <T> T bind(Class<T> type, Predicate<String> chosen) {
    Map<String, Class<?>> types = keysOf(type);
    MapConfigurationPropertySource values = new MapConfigurationPropertySource();
    types.forEach((key, kind) -> {
      String text = chosen.test(key) ? unambiguousText(key, kind) : null;
      if (text != null) {
        values.put(key, kind == DataSize.class ? text.toUpperCase(Locale.ROOT) : text);
      } else if (kind == Map.class) {
        values.put(key, numbersUnder(key + "."));
      }
    });
    try {
      return new Binder(values).bindOrCreate("", type);
    } catch (BindException malformed) {
      String key = malformed.getName().toString();
      throw invalidValue(key, Objects.requireNonNull(types.get(key)));
    }
  }

  /** The binder is given the finished map, since it would change the spelling of the keys. */
  private Map<String, Double> numbersUnder(String parent) {
    Map<String, Double> numbers = new HashMap<>();
    for (String key : entries.keySet()) {
      String text = key.startsWith(parent) ? unambiguousText(key, Double.class) : null;
      if (text != null) {
        numbers.put(key.substring(parent.length()), Double.valueOf(text));
      }
    }
    return numbers;
  }

  private @Nullable String unambiguousText(String key, Class<?> type) {
    String text = text(key);
    if (text != null && ValueRules.isAmbiguous(text, type)) {
      throw invalidValue(key, type);
    }
    return text;
  }

  private StartupException invalidValue(String key, Class<?> type) {
    String text = Objects.requireNonNull(text(key));
    return type == Duration.class && ValueRules.lacksUnit(text)
        ? invalid(key, "has no unit", "Add one, as in %ss or %sms".formatted(text, text))
        : invalid(key, "is not valid", ValueRules.fix(text, type));
  }

  /** Returns a key's text with placeholders resolved, or null if the default applies. */
  @Nullable String text(String key) {
    KeyedProperty entry = entries.get(key);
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
    return text.isEmpty() || (text.equalsIgnoreCase("none") && ValueRules.mayBeNone(key))
        ? null
        : text;
  }

  /** Describes what is wrong with a key, under the name and at the place where it was set. */
  StartupException invalid(String key, String problem, String fix) {
    KeyedProperty entry = entries.get(key);
    if (entry == null) {
      return new StartupException(prefix + "." + key + " " + problem, fix);
    }
    String written = entry.property().text();
    return new StartupException(
            "%s '%s' %s".formatted(entry.fullKey(), shown(written), problem), fix)
        .at(entry.property().origin());
  }

  private String shown(String written) {
    try {
      return environment.resolvePlaceholders(written);
    } catch (IllegalArgumentException circular) {
      return written;
    }
  }
}
