package io.github.executorguard.durable;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import java.io.OutputStream;
import java.lang.reflect.Type;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;

/** JSON by Jackson 3. */
final class Jackson3Json implements Json {
  private final JsonMapper mapper =
      JsonMapper.builder()
          .findAndAddModules()
          .changeDefaultVisibility(visible -> visible.withFieldVisibility(Visibility.ANY))
          .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
          .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
          .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
          .disable(EnumFeature.READ_ENUMS_USING_TO_STRING, EnumFeature.WRITE_ENUMS_USING_TO_STRING)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .build();

  private Jackson3Json() {}

  static Json create() {
    return new Jackson3Json();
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
