package io.github.executorguard.internal.keys;

/** What a key may be. Keys are users' text, and each one that has work is kept in memory. */
public final class KeyText {
  /** Room for any id, e-mail address or host name. */
  public static final int MAX_LENGTH = 255;

  private KeyText() {}

  /** Returns the key. The message of a refusal does not repeat it. */
  public static String check(String key) {
    if (key.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "A task's key may have %d characters, and this one has %d. Use an id or a hash of it."
              .formatted(MAX_LENGTH, key.length()));
    }
    return key;
  }

  /** Returns an expression's value as a key. */
  static String of(Object value) {
    String text = value.toString();
    if (!(value instanceof String)
        && text.equals(value.getClass().getName() + "@" + Integer.toHexString(value.hashCode()))) {
      throw new IllegalArgumentException(
          "A %s cannot be a task's key, since it has no toString of its own. Use one of its properties."
              .formatted(value.getClass().getName()));
    }
    return check(text);
  }
}
