package io.github.executorguard.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.springframework.core.env.Environment;

/**
 * Every property under {@code executor-guard}, filed under its dashed key. Values are not read yet.
 *
 * <p>Boot's {@code Binder} is not used for this, because it loses map keys: it strips letters
 * outside ASCII from a pool's name, forgets a pool whose keys are all misspelt, and turns some
 * spellings of an environment variable into a second pool or into nothing.
 */
final class WrittenSettings {
  private static final Set<String> GROUPS = Set.of("shutdown", "web", "durable");

  final Section global;
  final NamedSections pools;
  final NamedSections profiles;

  private WrittenSettings(Environment environment) {
    global = new Section(Property.PREFIX, environment);
    pools = new NamedSections("pools", PoolProperties.KEYS, environment);
    List<String> profileKeys = new ArrayList<>(PoolProperties.KEYS);
    profileKeys.remove("profile");
    profiles = new NamedSections("profiles", profileKeys, environment);
  }

  /** Reads the environment, and refuses a key that is unknown or ambiguous. */
  static WrittenSettings in(Environment environment) {
    WrittenSettings written = new WrittenSettings(environment);
    List<Property> pools = new ArrayList<>();
    List<Property> profiles = new ArrayList<>();
    for (Property property : Property.allIn(environment)) {
      switch (Spelling.uniform(property.path().get(0))) {
        case "pools" -> pools.add(property);
        case "profiles" -> profiles.add(property);
        default -> written.addGlobal(property);
      }
    }
    written.pools.addAll(pools);
    written.profiles.addAll(profiles);
    return written;
  }

  private void addGlobal(Property property) {
    String written = property.joinFrom(0);
    Optional<String> key = Spelling.match(written, SettingsBinder.GLOBAL_KEYS);
    if (key.isPresent()) {
      global.put(key.get(), property);
      return;
    }
    if (Spelling.match(written, GROUPS).isPresent() && property.text().isEmpty()) {
      return;
    }
    Optional<String> kind = Spelling.nearest(property.path().get(0), Set.of("pools", "profiles"));
    if (kind.isPresent()) {
      throw property.invalid(
          "is not a known setting", "Change " + property.path().get(0) + " to " + kind.get());
    }
    // Variables share one name space: Kubernetes sets EXECUTOR_GUARD_PORT for a service so named.
    if (!property.variable() || Spelling.nearest(written, SettingsBinder.GLOBAL_KEYS).isPresent()) {
      List<String> known = new ArrayList<>(List.of("pools.<name>.<key>", "profiles.<name>.<key>"));
      known.addAll(SettingsBinder.GLOBAL_KEYS);
      throw property.invalid("is not a known setting", Spelling.suggest(written, known));
    }
  }
}
