package io.github.executorguard.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** How one method's argument is stored: {@code {"format":1,"payload":...}}. */
final class PayloadFormat {
  private static final int FORMAT = 1;

  record Stored<T>(
      @JsonProperty(required = true) int format,
      @JsonProperty(required = true) @Nullable T payload) {}

  private final Json json;
  private final String name;
  private final Type payloadType;
  private final Type storedType;
  private final long maxBytes;

  PayloadFormat(Json json, String name, Type payloadType, long maxBytes) {
    this.json = json;
    this.name = name;
    this.payloadType = payloadType;
    this.storedType =
        ResolvableType.forClassWithGenerics(Stored.class, ResolvableType.forType(payloadType))
            .getType();
    this.maxBytes = maxBytes;
  }

  /**
   * Returns the text to store. It is read back at once, while there is still a caller to tell.
   *
   * @throws IllegalArgumentException if it is too large, or would not reach the method intact
   */
  String write(@Nullable Object payload) {
    Buffer buffer = new Buffer(maxBytes);
    boolean intact;
    try {
      json.write(new Stored<>(FORMAT, payload), storedType, buffer);
      intact = isIntact(payload, parse(buffer.toByteArray()));
    } catch (IOException | RuntimeException e) {
      throw buffer.overflowed
          ? refusal(
              "is over %d bytes as JSON. Pass a reference to the data, or raise %s"
                  .formatted(maxBytes, "executor-guard.durable.max-payload-size"),
              null)
          : refusal("cannot be written as JSON and read back as " + payloadType.getTypeName(), e);
    }
    if (!intact) {
      throw refusal(
          ("changes when it is written as JSON and read back as %s. Declare its exact type, or"
                  + " name the subtypes with @JsonTypeInfo")
              .formatted(payloadType.getTypeName()),
          null);
    }
    return buffer.toString(UTF_8);
  }

  /** Reads stored text as the declared type, whatever the size limit now is. */
  @Nullable Object read(byte[] stored) {
    try {
      return parse(stored);
    } catch (IOException | RuntimeException e) {
      throw new IllegalStateException(
          "The stored argument of '%s' cannot be read as %s."
              .formatted(name, payloadType.getTypeName()),
          e);
    }
  }

  private @Nullable Object parse(byte[] bytes) throws IOException {
    Stored<?> stored = (Stored<?>) json.read(bytes, storedType);
    if (stored.format() != FORMAT) {
      throw new IOException("It has format " + stored.format() + ", and this release reads 1.");
    }
    return stored.payload();
  }

  private boolean isIntact(@Nullable Object original, @Nullable Object copy) throws IOException {
    if (Objects.deepEquals(original, copy)) {
      return true;
    }
    if (original == null || copy == null) {
      return false;
    }
    boolean container = original instanceof Collection || original instanceof Map;
    return (container || original.getClass() == copy.getClass())
        && Arrays.equals(fingerprint(original), fingerprint(copy));
  }

  /** The bytes of all that an object really holds, sorted, since a set may change its order. */
  private byte[] fingerprint(Object value) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    json.write(value, value.getClass(), out);
    byte[] bytes = out.toByteArray();
    Arrays.sort(bytes);
    return bytes;
  }

  private IllegalArgumentException refusal(String predicate, @Nullable Exception cause) {
    return new IllegalArgumentException(
        "Nothing was stored: the argument of '%s' %s.".formatted(name, predicate), cause);
  }

  /** Stops at the limit, so that a huge argument is refused before it is all written. */
  private static final class Buffer extends ByteArrayOutputStream {
    private final long limit;
    boolean overflowed;

    Buffer(long limit) {
      super(256);
      this.limit = limit;
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
      overflowed |= (long) count + length > limit;
      if (overflowed) {
        throw new IllegalStateException("Over the limit");
      }
      super.write(bytes, offset, length);
    }
  }
}
