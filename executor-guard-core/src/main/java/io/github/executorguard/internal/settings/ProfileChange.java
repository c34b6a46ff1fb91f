package io.github.executorguard.internal.settings;

import io.github.executorguard.PoolProfile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A validated change to a running pool's settings. */
public final class ProfileChange {
  /** This setting names a meter, so a change would break dashboards. */
  private static final String FIXED = "dropped-counter";

  private final PoolProfile result;
  private final List<String> differences = new ArrayList<>();

  public ProfileChange(PoolProfile current, Consumer<PoolProfile.Builder> change) {
    PoolProfile.Builder builder = current.toBuilder();
    change.accept(builder);
    result = builder.build();
    Map<String, String> before = current.settings();
    result
        .settings()
        .forEach(
            (key, value) -> {
              if (!value.equals(before.get(key))) {
                if (key.equals(FIXED)) {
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
