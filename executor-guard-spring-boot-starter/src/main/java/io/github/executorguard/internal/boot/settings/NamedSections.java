package io.github.executorguard.internal.boot.settings;

import io.github.executorguard.internal.boot.startup.StartupException;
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
 * case or punctuation are one name, spelt as in the file of lowest precedence.
 */
final class NamedSections {
  private static final Pattern LIST_INDEX = Pattern.compile("^[^.]*\\.[^.\\[]*\\[\\d+]");

  /** A pool or profile, with the property that first named it. */
  record NamedSection(String name, RawProperty declaration, Section section) {}

  private record NameAndKey(String name, String key) {}

  private final String prefix;
  private final boolean areProfiles;
  private final Environment environment;
  private final Map<String, NamedSection> byNormalizedName = new LinkedHashMap<>();

  NamedSections(String kind, Environment environment) {
    this.prefix = RawProperty.PREFIX + "." + kind;
    this.areProfiles = kind.equals("profiles");
    this.environment = environment;
  }

  private List<String> keys() {
    return areProfiles ? PoolProperties.PROFILE_KEYS : PoolProperties.KEYS;
  }

  List<NamedSection> all() {
    return List.copyOf(byNormalizedName.values());
  }

  List<String> names() {
    return all().stream().map(NamedSection::name).toList();
  }

  Optional<NamedSection> find(String name) {
    return Optional.ofNullable(byNormalizedName.get(Spelling.normalize(name)));
  }

  /** Adds the properties, which come lowest precedence first. */
  void addAll(List<RawProperty> properties) {
    List<RawProperty> own =
        properties.stream().filter(p -> p.path().size() > 1 || !p.text().isEmpty()).toList();
    // A variable's name is all upper case, so the spelling of names is taken from files first.
    own.stream().filter(p -> !p.variable()).forEach(p -> declare(splitKey(p).name(), p));
    List<String> inFiles = names();
    for (RawProperty property : own) {
      NameAndKey split =
          property.variable() ? splitVariable(property, inFiles) : splitKey(property);
      if (find(split.name()).isEmpty()) {
        declare(split.name(), property);
      }
      if (!split.key().isEmpty()) {
        find(split.name()).orElseThrow().section().put(split.key(), property);
      }
    }
    all().forEach(this::refuseIfUnknownKey);
  }

  private void declare(String name, RawProperty property) {
    NamedSection first =
        byNormalizedName.computeIfAbsent(
            Spelling.normalize(name),
            _ -> new NamedSection(name, property, new Section(prefix + "." + name, environment)));
    if (!first.name().equals(name) && first.declaration().sharesSourceWith(property)) {
      throw property.invalid(
          "names '%s', which differs from '%s' only in case or punctuation"
              .formatted(name, first.name()),
          "Spell one name one way, and give different ones different letters");
    }
  }

  /** The key is the last part or two. An empty node, such as "mail:" in YAML, has none. */
  private NameAndKey splitKey(RawProperty property) {
    if (LIST_INDEX.matcher(property.name()).find()) {
      throw property.invalid(
          "is an item of a list", "Write " + prefix + " as a map: <name>.core-size, with no dash");
    }
    int weights = WeightKeys.indexIn(property);
    if (weights > 0) {
      return new NameAndKey(
          property.join(1, weights), WeightKeys.SETTING + "." + WeightKeys.keyIn(property));
    }
    int size = property.path().size();
    for (int at = Math.max(2, size - 2); at < size; at++) {
      Optional<String> key = Spelling.match(property.joinFrom(at), keys());
      if (key.isPresent()) {
        return new NameAndKey(property.join(1, at), key.get());
      }
    }
    if (!property.text().isEmpty()) {
      throw unknownKey(property);
    }
    boolean emptyWorkload = size > 2 && property.path().get(size - 1).equals("workload");
    return new NameAndKey(property.join(1, emptyWorkload ? size - 1 : size), "");
  }

  /** API_BLOCK_TIMEOUT is the block-timeout of "api", or the timeout of "apiBlock" if declared. */
  private NameAndKey splitVariable(RawProperty property, List<String> inFiles) {
    List<NameAndKey> candidates = new ArrayList<>();
    for (int at = 2; at < property.path().size(); at++) {
      String name = camelCase(property.path().subList(1, at));
      Spelling.match(property.joinFrom(at), keys())
          .ifPresent(key -> candidates.add(new NameAndKey(name, key)));
    }
    if (candidates.isEmpty()) {
      throw WeightKeys.indexIn(property) > 0
          ? WeightKeys.inVariable(property)
          : unknownKey(property);
    }
    List<NameAndKey> declared =
        candidates.stream()
            .filter(split -> Spelling.match(split.name(), inFiles).isPresent())
            .toList();
    if (declared.size() > 1) {
      throw property.invalid(
          "could be the %s of '%s' or the %s of '%s'"
              .formatted(
                  declared.getFirst().key(),
                  declared.getFirst().name(),
                  declared.get(1).key(),
                  declared.get(1).name()),
          "Use a placeholder in the file, or rename one of the two");
    }
    if (!declared.isEmpty()) {
      return declared.getFirst();
    }
    NameAndKey undeclared = candidates.getFirst();
    Optional<String> meant = Spelling.nearest(undeclared.name(), inFiles);
    if (meant.isPresent()) {
      throw property.invalid(
          "names '%s', which is nearly '%s'".formatted(undeclared.name(), meant.get()),
          "Correct the variable, or declare '%s' in a file too".formatted(undeclared.name()));
    }
    return undeclared;
  }

  private static String camelCase(List<String> words) {
    StringBuilder name = new StringBuilder();
    words.forEach(word -> name.append(StringUtils.capitalize(word.toLowerCase(Locale.ROOT))));
    return StringUtils.uncapitalize(name.toString());
  }

  /** "mail.shutdown.timeout" is a wrong key of "mail" unless "mail.shutdown" has a size too. */
  private void refuseIfUnknownKey(NamedSection named) {
    boolean sized = named.section().has("core-size") || named.section().has("profile");
    int dot = named.name().lastIndexOf('.');
    if (!sized && dot > 0 && find(named.name().substring(0, dot)).isPresent()) {
      throw unknownKey(named.declaration());
    }
  }

  private StartupException unknownKey(RawProperty property) {
    int size = property.path().size();
    if (size < 3) {
      return property.invalid(
          "lacks a name or a key", "Write " + prefix + ".<name>.<key>, as in mail.core-size");
    }
    String written = property.joinFrom(size - 1);
    for (int at = size - 1; at >= 2; at--) {
      if (Spelling.nearest(property.joinFrom(at), keys()).isPresent()) {
        written = property.joinFrom(at);
      }
    }
    return property.invalid(
        "'%s' is not a known setting".formatted(property.text()),
        Spelling.suggest(written, keys()));
  }
}
