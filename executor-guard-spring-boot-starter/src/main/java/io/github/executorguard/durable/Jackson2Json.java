package io.github.executorguard.durable;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Type;

/** JSON by Jackson 2. */
final class Jackson2Json implements Json {
  private final JsonMapper mapper =
      JsonMapper.builder()
          .findAndAddModules()
          .visibility(PropertyAccessor.FIELD, Visibility.ANY)
          .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
          .disable(
              SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
              SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS,
              SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .enable(
              DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
              DeserializationFeature.ACCEPT_FLOAT_AS_INT,
              DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
          .build();

  private Jackson2Json() {}

  static Json create() {
    return new Jackson2Json();
  }

  @Override
  public void write(Object value, Type type, OutputStream out) throws IOException {
    mapper.writerFor(mapper.constructType(type)).writeValue(out, value);
  }

  @Override
  public Object read(byte[] json, Type type) throws IOException {
    return mapper.readValue(json, mapper.constructType(type));
  }
}
