package io.github.executorguard.autoconfigure;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * The pools, or the profiles. Splits each property into a name and a key. Names that differ only in
 * case or punctuation are one name, spelt as the weakest file has it, since the others override it.
 */
final class NamedSections {
  private static final Pattern LIST_INDEX = Pattern.compile("^[^.]*\\.[^.\\[]*\\[\\d+]");

  /** A pool or profile, with the property that first named it. */
  record Named(String name, Property declaration, Section section) {}

  private record Split(String name, String key) {}

  private final String prefix;
  private final List<String> keys;
  private final Environment environment;
  private final Map<String, Named> byUniformName = new LinkedHashMap<>();

  NamedSections(String kind, List<String> keys, Environment environment) {
    this.prefix = Property.PREFIX + "." + kind;
    this.keys = keys;
    this.environment = environment;
  }

  List<Named> all() {
    return List.copyOf(byUniformName.values());
  }

  List<String> names() {
    return all().stream().map(Named::name).toList();
  }

  Optional<Named> find(String name) {
    return Optional.ofNullable(byUniformName.get(Spelling.uniform(name)));
  }

  /** Files the properties, which come weakest first. */
  void addAll(List<Property> properties) {
    List<Property> own =
        properties.stream().filter(p -> p.path().size() > 1 || !p.text().isEmpty()).toList();
    // A variable has lost the case of its name, so the files are asked for names first.
    own.stream().filter(p -> !p.variable()).forEach(p -> declare(splitKey(p).name(), p));
    List<String> inFiles = names();
    for (Property property : own) {
      Split split = property.variable() ? splitVariable(property, inFiles) : splitKey(property);
      if (find(split.name()).isEmpty()) {
        declare(split.name(), property);
      }
      if (!split.key().isEmpty()) {
        find(split.name()).orElseThrow().section().put(split.key(), property);
      }
    }
    all().forEach(this::refuseIfUnknownKey);
  }

  private void declare(String name, Property property) {
    Named first =
        byUniformName.computeIfAbsent(
            Spelling.uniform(name),
            unused -> new Named(name, property, new Section(prefix + "." + name, environment)));
    if (!first.name().equals(name) && first.declaration().sharesSourceWith(property)) {
      throw property.invalid(
          "names '%s', which differs from '%s' only in case or punctuation"
              .formatted(name, first.name()),
          "Spell one name one way, and give different ones different letters");
    }
  }

  /** The key is the last part or two. An empty node, such as "mail:" in YAML, has none. */
  private Split splitKey(Property property) {
    if (LIST_INDEX.matcher(property.name()).find()) {
      throw property.invalid(
          "is an item of a list", "Write " + prefix + " as a map: <name>.core-size, with no dash");
    }
    int size = property.path().size();
    for (int at = Math.max(2, size - 2); at < size; at++) {
      Optional<String> key = Spelling.match(property.joinFrom(at), keys);
      if (key.isPresent()) {
        return new Split(property.join(1, at), key.get());
      }
    }
    if (!property.text().isEmpty()) {
      throw unknownKey(property);
    }
    boolean emptyWorkload = size > 2 && property.path().get(size - 1).equals("workload");
    return new Split(property.join(1, emptyWorkload ? size - 1 : size), "");
  }

  /** API_BLOCK_TIMEOUT is the block-timeout of "api", or the timeout of "apiBlock" if declared. */
  private Split splitVariable(Property property, List<String> inFiles) {
    List<Split> readings = new ArrayList<>();
    for (int at = 2; at < property.path().size(); at++) {
      String name = camelCase(property.path().subList(1, at));
      Spelling.match(property.joinFrom(at), keys)
          .ifPresent(key -> readings.add(new Split(name, key)));
    }
    if (readings.isEmpty()) {
      throw unknownKey(property);
    }
    List<Split> declared =
        readings.stream()
            .filter(split -> Spelling.match(split.name(), inFiles).isPresent())
            .toList();
    if (declared.size() > 1) {
      throw property.invalid(
          "could be the %s of '%s' or the %s of '%s'"
              .formatted(
                  declared.get(0).key(),
                  declared.get(0).name(),
                  declared.get(1).key(),
                  declared.get(1).name()),
          "Use a placeholder in the file, or rename one of the two");
    }
    if (!declared.isEmpty()) {
      return declared.get(0);
    }
    Split fresh = readings.get(0);
    Optional<String> meant = Spelling.nearest(fresh.name(), inFiles);
    if (meant.isPresent()) {
      throw property.invalid(
          "names '%s', which is nearly '%s'".formatted(fresh.name(), meant.get()),
          "Correct the variable, or declare '%s' in a file too".formatted(fresh.name()));
    }
    return fresh;
  }

  private static String camelCase(List<String> words) {
    StringBuilder name = new StringBuilder();
    words.forEach(word -> name.append(StringUtils.capitalize(word.toLowerCase(Locale.ROOT))));
    return StringUtils.uncapitalize(name.toString());
  }

  /** "mail.shutdown.timeout" is a wrong key of "mail" unless "mail.shutdown" has a size too. */
  private void refuseIfUnknownKey(Named named) {
    boolean sized = named.section().has("core-size") || named.section().has("profile");
    int dot = named.name().lastIndexOf('.');
    if (!sized && dot > 0 && find(named.name().substring(0, dot)).isPresent()) {
      throw unknownKey(named.declaration());
    }
  }

  private StartupException unknownKey(Property property) {
    int size = property.path().size();
    if (size < 3) {
      return property.invalid(
          "lacks a name or a key", "Write " + prefix + ".<name>.<key>, as in mail.core-size");
    }
    String written = property.joinFrom(size - 1);
    for (int at = size - 1; at >= 2; at--) {
      if (Spelling.nearest(property.joinFrom(at), keys).isPresent()) {
        written = property.joinFrom(at);
      }
    }
    return property.invalid(
        "'%s' is not a known setting".formatted(property.text()), Spelling.suggest(written, keys));
  }
}
