package io.github.executorguard.internal.boot.durable.payload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** How one method's argument is stored: {@code {"format":1,"payload":...}}. */
public final class PayloadFormat {
  private static final int FORMAT = 1;

  /** A stored call. A release that knows no context ignores it. */
  public record StoredCall<T>(
      @JsonProperty(required = true) int format,
      @JsonProperty(required = true) @Nullable T payload,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable CallerContext context) {}

  private final Json json;
  private final String name;
  private final Type payloadType;
  private final Type storedType;
  private final long maxBytes;

  public PayloadFormat(Json json, String name, Type payloadType, long maxBytes) {
    this.json = json;
    this.name = name;
    this.payloadType = payloadType;
    this.storedType =
        ResolvableType.forClassWithGenerics(StoredCall.class, ResolvableType.forType(payloadType))
            .getType();
    this.maxBytes = maxBytes;
  }

  /**
   * Returns the text to store. It is read back at once, while there is still a caller to tell.
   *
   * @throws IllegalArgumentException if it is too large, or would not reach the method intact
   */
  public String write(@Nullable Object payload, @Nullable CallerContext context) {
    Buffer buffer = new Buffer(maxBytes);
    String change;
    try {
      json.write(new StoredCall<>(FORMAT, payload, context), storedType, buffer);
      Object copy = parse(buffer.toByteArray()).payload();
      change = new ValueComparison(json).findChange(payload, copy);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw buffer.overflowed
          ? refusal(
              "is over %d bytes as JSON. Pass a reference to the data, or raise %s"
                  .formatted(maxBytes, "executor-guard.durable.max-payload-size"),
              null)
          : refusal("cannot be written as JSON and read back as " + payloadType.getTypeName(), e);
    }
    if (change != null) {
      throw refusal(
          ("changes when it is written as JSON and read back: %s. Declare exact types, or"
                  + " name the subtypes with @JsonTypeInfo")
              .formatted(change),
          null);
    }
    return buffer.toString(UTF_8);
  }

  /** Reads stored text as the declared type, whatever the size limit now is. */
  public StoredCall<?> read(byte[] stored) {
    try {
      return parse(stored);
    } catch (IOException | RuntimeException e) {
      throw new IllegalStateException(
          "The stored argument of '%s' cannot be read as %s."
              .formatted(name, payloadType.getTypeName()),
          e);
    }
  }

  private StoredCall<?> parse(byte[] bytes) throws IOException {
    StoredCall<?> stored = (StoredCall<?>) json.read(bytes, storedType);
    if (stored.format() != FORMAT) {
      throw new IOException("It has format " + stored.format() + ", and this release reads 1.");
    }
    return stored;
  }

  private IllegalArgumentException refusal(String predicate, @Nullable Throwable cause) {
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
