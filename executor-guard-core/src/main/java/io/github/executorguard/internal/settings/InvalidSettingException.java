package io.github.executorguard.internal.settings;

import io.github.executorguard.internal.text.Text;
import org.jspecify.annotations.Nullable;

/** A pool's setting is missing, out of range or contradicts another. */
public final class InvalidSettingException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final String key;
  private final String problem;
  private final String fix;

  public InvalidSettingException(
      String pool, String key, @Nullable Object value, String problem, String fix) {
    super("Pool '%s': %s%s %s. %s.".formatted(Text.oneLine(pool), key, shown(value), problem, fix));
    this.key = key;
    this.problem = problem;
    this.fix = fix;
  }

  private static String shown(@Nullable Object value) {
    return value == null ? "" : " '" + Text.of(value) + "'";
  }

  /** Returns the setting's key in its dashed form, such as {@code max-size}. */
  public String key() {
    return key;
  }

  /** Returns what is wrong with the value, as a phrase such as "is below core-size 5". */
  public String problem() {
    return problem;
  }

  /** Returns what to do about it, as a sentence without its full stop. */
  public String fix() {
    return fix;
  }
}
