package io.github.executorguard.durable;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Type;

/**
 * One line of Jackson. The mapper is not the application's: stored calls must outlive a change to
 * how its web responses look, and both lines are set up to read what the other wrote.
 */
interface Json {
  void write(Object value, Type type, OutputStream out) throws IOException;

  Object read(byte[] json, Type type) throws IOException;
}
