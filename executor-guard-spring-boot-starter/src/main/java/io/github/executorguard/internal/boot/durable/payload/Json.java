package io.github.executorguard.internal.boot.durable.payload;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Type;
import java.time.Month;
import java.util.Locale;

/**
 * One line of Jackson. The mapper is not the application's: stored calls must outlive a change to
 * how its web responses look, and both lines are set up to read what the other wrote.
 */
public interface Json {
  /** The lower of the two lines' default limits, so that any instance can read what is written. */
  int MAX_WRITE_DEPTH = 500;

  /** The higher of them, so that whatever was stored can be read. */
  int MAX_READ_DEPTH = 1000;

  /** Months are written by name. A number is as Jackson 3 writes by default: January is 1. */
  static Month month(String stored) {
    return stored.matches("\\d+") ? Month.of(Integer.parseInt(stored)) : Month.valueOf(stored);
  }

  /** Jackson 2 writes {@code zh_TW_#Hant} where Jackson 3 writes {@code zh-Hant-TW}. */
  static Locale locale(String stored) {
    String[] parts = stored.split("_", 3);
    if (parts.length == 3 && !stored.contains("#")) {
      return new Locale(parts[0], parts[1], parts[2]); // a variant may be one that no tag can have
    }
    String scriptSecond = stored.replaceFirst("^([a-z]*)(\\w*)_#([A-Z][a-z]{3})", "$1_$3$2");
    return Locale.forLanguageTag(scriptSecond.replaceAll("[_#]+", "-"));
  }

  void write(Object value, Type type, OutputStream out) throws IOException;

  Object read(byte[] json, Type type) throws IOException;
}
