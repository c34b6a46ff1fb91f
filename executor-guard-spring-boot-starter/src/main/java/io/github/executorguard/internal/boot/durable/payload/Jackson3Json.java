package io.github.executorguard.internal.boot.durable.payload;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import java.io.OutputStream;
import java.lang.reflect.Type;
import java.time.Month;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.deser.std.StdScalarDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;

/** JSON by Jackson 3. */
public final class Jackson3Json implements Json {
  private final JsonMapper mapper =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MAX_READ_DEPTH)
                          .maxStringLength(Integer.MAX_VALUE)
                          .build())
                  .streamWriteConstraints(
                      StreamWriteConstraints.builder().maxNestingDepth(MAX_WRITE_DEPTH).build())
                  .build())
          .findAndAddModules()
          .addModule(
              new SimpleModule("durable")
                  .addAbstractTypeMapping(Set.class, LinkedHashSet.class)
                  .addSerializer(Month.class, ToStringSerializer.instance)
                  .addDeserializer(Month.class, fromText(Month.class, Json::month))
                  .addDeserializer(Locale.class, fromText(Locale.class, Json::locale)))
          .changeDefaultVisibility(visible -> visible.withFieldVisibility(Visibility.ANY))
          .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
          .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
          .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
          .disable(EnumFeature.READ_ENUMS_USING_TO_STRING, EnumFeature.WRITE_ENUMS_USING_TO_STRING)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .build();

  private Jackson3Json() {}

  public static Json create() {
    return new Jackson3Json();
  }

  private static <T> StdScalarDeserializer<T> fromText(Class<T> type, Function<String, T> parse) {
    return new StdScalarDeserializer<>(type) {
      @Override
      public T deserialize(JsonParser json, DeserializationContext context) {
        return parse.apply(requireNonNull(json.getValueAsString(), "Expected text or a number"));
      }
    };
  }

  @Override
  public void write(Object value, Type type, OutputStream out) {
    mapper.writerFor(mapper.constructType(type)).writeValue(out, value);
  }

  @Override
  public Object read(byte[] json, Type type) {
    return mapper.readValue(json, mapper.constructType(type));
  }
}
