package io.github.executorguard.internal.boot.settings;

import java.text.Normalizer;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Compares keys and names as people write them. */
public final class Spelling {
  private static final Pattern PUNCTUATION = Pattern.compile("[-_.\\s]");
  private static final Pattern WORD_START = Pattern.compile("(?<=[a-z0-9])(?=[A-Z])|_");

  private Spelling() {}

  /** Returns what {@code coreSize}, {@code core-size} and {@code CORE_SIZE} have in common. */
  static String normalize(String text) {
    String bare = PUNCTUATION.matcher(text).replaceAll("").toLowerCase(Locale.ROOT);
    return Normalizer.normalize(bare, Normalizer.Form.NFC);
  }

  static String dashed(String javaName) {
    return WORD_START.matcher(javaName).replaceAll("-").toLowerCase(Locale.ROOT);
  }

  /** Returns the candidate that the text spells, whatever its case and punctuation. */
  public static Optional<String> match(String text, Collection<String> candidates) {
    String wanted = normalize(text);
    return candidates.stream().filter(candidate -> normalize(candidate).equals(wanted)).findFirst();
  }

  /**
   * Returns the candidate that is within two typing errors of the text, or fewer if it is short.
   */
  public static Optional<String> nearest(String text, Collection<String> candidates) {
    String wanted = normalize(text);
    int allowed = Math.min(2, wanted.length() / 3);
    return candidates.stream()
        .filter(candidate -> distance(wanted, normalize(candidate)) <= allowed)
        .min(Comparator.comparingInt(candidate -> distance(wanted, normalize(candidate))));
  }

  /** Returns a fix that names the nearest candidate, or else all of them. */
  static String suggest(String text, Collection<String> candidates) {
    return nearest(text, candidates)
        .map(nearest -> "Change it to " + nearest)
        .orElseGet(() -> "Use one of: " + String.join(", ", candidates));
  }

  /** The Levenshtein distance. */
  private static int distance(String from, String to) {
    int[] row = new int[to.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
