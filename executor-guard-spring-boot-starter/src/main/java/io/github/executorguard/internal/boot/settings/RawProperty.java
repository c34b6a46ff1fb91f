package io.github.executorguard.internal.boot.settings;

import io.github.executorguard.internal.boot.startup.StartupException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;

/**
 * One property under {@code executor-guard}, as it was written.
 *
 * @param name its whole name in the source
 * @param path the parts of that name after the prefix
 * @param variable whether it has the form of an environment variable, in which an underscore may
 *     separate parts or words
 */
record RawProperty(PropertySource<?> source, String name, List<String> path, boolean variable) {
  static final String PREFIX = "executor-guard";

  private static final Pattern PART = Pattern.compile("\\[([^\\]]*)]|([^.\\[]+)");
  private static final Pattern VARIABLE_PREFIX = Pattern.compile("(?i)EXECUTOR_?GUARD_+");
  private static final Pattern IGNORED_BY_BOOT = Pattern.compile("[^A-Za-z0-9]");

  /** Returns the properties of every source that can list its own, lowest precedence first. */
  static List<RawProperty> allIn(Environment environment) {
    List<RawProperty> found = new ArrayList<>();
    collect(((ConfigurableEnvironment) environment).getPropertySources(), found);
    return found;
  }

  private static void collect(Iterable<PropertySource<?>> sources, List<RawProperty> found) {
    for (PropertySource<?> source : sources) {
      if (source instanceof CompositePropertySource composite) {
        collect(composite.getPropertySources(), found);
      } else if (source instanceof EnumerablePropertySource<?> enumerable) {
        List<RawProperty> own = new ArrayList<>();
        for (String name : enumerable.getPropertyNames()) {
          addIfOurs(source, name, own);
        }
        found.addAll(0, own);
      }
    }
  }

  private static void addIfOurs(PropertySource<?> source, String name, List<RawProperty> found) {
    // Most names are not ours, and splitting each of them would slow the start.
    String lowerCase = name.toLowerCase(Locale.ROOT);
    if (!lowerCase.contains("guard") && !lowerCase.contains("pools")) {
      return;
    }
    if (name.indexOf('.') < 0) {
      addIfOurVariable(source, name, found);
      return;
    }
    List<String> parts =
        PART.matcher(name)
            .results()
            .map(part -> part.group(part.group(1) == null ? 2 : 1))
            .toList();
    if (parts.size() < 2) {
      return;
    }
    RawProperty property = new RawProperty(source, name, parts.subList(1, parts.size()), false);
    if (isPrefix(parts.getFirst())) {
      found.add(property);
    } else if (isMisplaced(parts)) {
      throw new StartupException(
              name + " is not under " + PREFIX,
              "Begin the key with " + PREFIX + ", at the top level")
          .at(property.origin());
    }
  }

  private static void addIfOurVariable(
      PropertySource<?> source, String name, List<RawProperty> found) {
    Matcher prefix = VARIABLE_PREFIX.matcher(name);
    if (prefix.find()) {
      List<String> path = List.of(name.substring(prefix.end()).split("_+"));
      RawProperty variable = new RawProperty(source, name, path, true);
      if (prefix.start() == 0 || variable.isKnownToBootAs(name.substring(prefix.start()))) {
        found.add(variable);
      }
    }
  }

  /** Whether Boot resolves the shorter name to this variable, through an environment prefix. */
  private boolean isKnownToBootAs(String shorter) {
    ConfigurationPropertyName wanted = ConfigurationPropertyName.adapt(shorter, '_');
    for (ConfigurationPropertySource view : ConfigurationPropertySources.from(List.of(source))) {
      ConfigurationProperty known = view.getConfigurationProperty(wanted);
      if (known != null && String.valueOf(known.getOrigin()).equals(origin())) {
        return true;
      }
    }
    return false;
  }

  private static boolean isPrefix(String part) {
    return IGNORED_BY_BOOT.matcher(part).replaceAll("").equalsIgnoreCase("executorguard");
  }

  /** Detects a misspelt prefix, or one indented under "spring". Either would hide all pools. */
  private static boolean isMisplaced(List<String> parts) {
    int pools = parts.indexOf("pools");
    if (pools < 1 || pools > 2) {
      return false;
    }
    return (parts.getFirst().equals("spring") && isPrefix(parts.get(1)))
        || Spelling.nearest(String.join("", parts.subList(0, pools)), Set.of(PREFIX)).isPresent();
  }

  /** Returns the value, with its placeholders unresolved. An empty YAML node is empty text. */
  String text() {
    Object value = source.getProperty(name);
    boolean empty =
        value == null
            || (value instanceof Map<?, ?> map && map.isEmpty())
            || (value instanceof Collection<?> items && items.isEmpty());
    return empty ? "" : String.valueOf(value).strip();
  }

  String origin() {
    return PropertySourceOrigin.get(source, name).toString();
  }

  String join(int from, int to) {
    return String.join(".", path.subList(from, to));
  }

  String joinFrom(int from) {
    return join(from, path.size());
  }

  /** Returns what follows this part of the path in the name, exactly as it is there. */
  String nameAfter(int part) {
    return name.substring(PART.matcher(name).results().toList().get(part + 1).end());
  }

  @SuppressWarnings("ReferenceEquality") // sources are equal by name alone
  boolean sharesSourceWith(RawProperty other) {
    return source == other.source;
  }

  StartupException invalid(String problem, String fix) {
    return new StartupException(name + " " + problem, fix).at(origin());
  }
}
