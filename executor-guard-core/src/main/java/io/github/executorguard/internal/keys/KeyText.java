package io.github.executorguard.internal.keys;

/** What a key may be. Keys are users' text, and each one that has work is kept in memory. */
public final class KeyText {
  /** Room for any id, e-mail address or host name. */
  public static final int MAX_LENGTH = 255;

  private KeyText() {}

  /** Counts Unicode characters, some of which take two {@code char}s. */
  public static int lengthOf(String key) {
    return key.codePointCount(0, key.length());
  }

  /** Returns the key. The message of a refusal does not repeat it. */
  public static String check(String key) {
    if (lengthOf(key) > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "A task's key may have %d characters, and this one has %d. Use an id or a hash of it."
              .formatted(MAX_LENGTH, lengthOf(key)));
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
              .formatted(value.getClass().getTypeName()));
    }
    return check(text);
  }
}
