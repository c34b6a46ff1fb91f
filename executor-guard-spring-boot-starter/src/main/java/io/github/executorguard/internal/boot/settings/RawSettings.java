package io.github.executorguard.internal.boot.settings;

import io.github.executorguard.internal.boot.settings.NamedSections.NamedSection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.core.env.Environment;

/**
 * Every property under {@code executor-guard}, grouped by pool and key. Values are not converted
 * yet.
 *
 * <p>Boot's {@code Binder} is not used for this, because it loses map keys: it strips letters
 * outside ASCII from a pool's name, forgets a pool whose keys are all misspelt, and turns some
 * spellings of an environment variable into a second pool or into nothing.
 */
public final class RawSettings {
  private static final Set<String> GROUPS = Set.of("shutdown", "web", "durable");

  final Section global;
  final NamedSections pools;
  final NamedSections profiles;

  private RawSettings(Environment environment) {
    global = new Section(RawProperty.PREFIX, environment);
    pools = new NamedSections("pools", environment);
    profiles = new NamedSections("profiles", environment);
  }

  /** Reads the environment, and refuses a key that is unknown or ambiguous. */
  public static RawSettings in(Environment environment) {
    RawSettings raw = new RawSettings(environment);
    List<RawProperty> pools = new ArrayList<>();
    List<RawProperty> profiles = new ArrayList<>();
    for (RawProperty property : RawProperty.allIn(environment)) {
      switch (Spelling.normalize(property.path().getFirst())) {
        case "pools" -> pools.add(property);
        case "profiles" -> profiles.add(property);
        default -> raw.addGlobal(property);
      }
    }
    raw.pools.addAll(pools);
    raw.profiles.addAll(profiles);
    return raw;
  }

  /** Returns the name of each declared pool, with the place where it is first named. */
  public Map<String, String> poolOrigins() {
    Map<String, String> origins = new LinkedHashMap<>();
    pools.all().forEach(pool -> origins.put(pool.name(), pool.declaration().origin()));
    return origins;
  }

  /**
   * Binds this key alone, since the placeholders of others may be unknown during AOT processing.
   */
  public boolean enableAsync() {
    return !global.has("enable-async")
        || global.bind(GlobalProperties.class, "enable-async"::equals).enableAsync();
  }

  /** Whether the other settings declare this pool with the same values. */
  public boolean hasSamePoolAs(RawSettings other, String name) {
    return pools.find(name).map(this::bindPool).equals(other.pools.find(name).map(other::bindPool));
  }

  /** Binds a pool's own keys, and its profile's keys for the rest. */
  PoolProperties bindPool(NamedSection pool) {
    Section keys = pool.section();
    String profile = keys.text("profile");
    if (profile != null) {
      String fix =
          profiles.names().isEmpty()
              ? "Declare it under executor-guard.profiles"
              : Spelling.suggest(profile, profiles.names());
      keys.inherit(
          profiles
              .find(profile)
              .orElseThrow(() -> keys.invalid("profile", "is not a declared profile", fix))
              .section());
    }
    return keys.bind(PoolProperties.class);
  }

  private void addGlobal(RawProperty property) {
    String written = property.joinFrom(0);
    Set<String> keys = Section.keysOf(GlobalProperties.class).keySet();
    Optional<String> key = Spelling.match(written, keys);
    if (key.isPresent()) {
      global.put(key.get(), property);
      return;
    }
    if (Spelling.match(written, GROUPS).isPresent() && property.text().isEmpty()) {
      return;
    }
    Optional<String> kind =
        Spelling.nearest(property.path().getFirst(), Set.of("pools", "profiles"));
    if (kind.isPresent()) {
      throw property.invalid(
          "is not a known setting", "Change " + property.path().getFirst() + " to " + kind.get());
    }
    // Other variables have this prefix too: Kubernetes sets EXECUTOR_GUARD_PORT for a service.
    if (!property.variable() || Spelling.nearest(written, keys).isPresent()) {
      List<String> known = new ArrayList<>(List.of("pools.<name>.<key>", "profiles.<name>.<key>"));
      known.addAll(keys);
      throw property.invalid("is not a known setting", Spelling.suggest(written, known));
    }
  }
}
