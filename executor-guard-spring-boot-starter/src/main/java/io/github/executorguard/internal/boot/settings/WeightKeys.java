package io.github.executorguard.internal.boot.settings;

import io.github.executorguard.internal.boot.startup.StartupException;
import java.util.regex.Pattern;

/**
 * Reads the task key in {@code weights.<key>}. It must equal a task's key exactly, so a property is
 * refused if its source may have changed the spelling.
 */
final class WeightKeys {
  static final String SETTING = "weights";

  /** How Boot names a YAML key that is not a string, such as 007 ([7]) or no ([false]). */
  private static final Pattern YAML_SCALAR =
      Pattern.compile("\\[(-?\\d+(\\.\\d+(E-?\\d+)?)?|true|false|null)]");

  private WeightKeys() {}

  /** Returns the index of "weights" in a path such as pools.api.weights.acme, or else -1. */
  static int indexIn(RawProperty property) {
    for (int at = 2; at < property.path().size() - 1; at++) {
      if (property.path().get(at).equalsIgnoreCase(SETTING)) {
        return at;
      }
    }
    return -1;
  }

  /** Returns the task key of a property that has one. */
  static String keyIn(RawProperty property) {
    String written = property.nameAfter(indexIn(property));
    if (YAML_SCALAR.matcher(written).matches()) {
      throw property.invalid(
          "may not have the key that was written, since YAML reads 007 as 7 and no as false",
          "Put the key in quotes with no brackets, as in \"42\": 2, or write weights.42");
    }
    if (StartupException.isMisreadUtf8(written)) {
      throw property.invalid("has a key in UTF-8 that was read as ISO-8859-1", "Correct the key");
    }
    String key = written.startsWith(".") ? written.substring(1) : written;
    if (key.startsWith("[") && key.endsWith("]")) {
      return key.substring(1, key.length() - 1);
    }
    if (key.contains("[")) {
      throw property.invalid(
          "has brackets in its key, which YAML also adds to a nested number",
          "Put the whole key in brackets, as in \"[tenant.42]\" or \"[tenant[42]]\"");
    }
    return key;
  }

  static StartupException inVariable(RawProperty variable) {
    return variable.invalid(
        "cannot give a weight, since a variable's name loses the case and punctuation of a key",
        "Use a placeholder in a file, as in weights.acme: ${ACME_WEIGHT:1}");
  }
}
