package io.github.executorguard.internal.settings;

import io.github.executorguard.PoolProfile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** A validated change to a running pool's settings. */
public final class ProfileChange {
  /** The first names a meter. The others decide how the tasks that are already waiting are kept. */
  private static final Set<String> FIXED = Set.of("dropped-counter", "fair", "ordered");

  private final PoolProfile result;
  private final List<String> differences = new ArrayList<>();

  public ProfileChange(PoolProfile current, Consumer<PoolProfile.Builder> change) {
    PoolProfile.Builder builder = current.toBuilder();
    change.accept(builder);
    result = builder.build();
    Map<String, String> before = current.settings();
    result
        .settings()
        .forEach((key, value) -> {
          if (!value.equals(before.get(key))) {
            if (FIXED.contains(key)) {
              throw new InvalidSettingException(
                  current.name(),
                  key,
                  value,
                  "cannot replace '" + before.get(key) + "' while the pool runs",
                  "Restart to change it");
            }
            differences.add(key + " " + before.get(key) + " -> " + value);
          }
        });
  }

  public PoolProfile result() {
    return result;
  }

  public boolean isEmpty() {
    return differences.isEmpty();
  }

  @Override
  public String toString() {
    return "Pool '%s' changed: %s.".formatted(result.name(), String.join(", ", differences));
  }
}
