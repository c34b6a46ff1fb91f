package io.github.executorguard.internal.boot.settings;

import static io.github.executorguard.internal.boot.settings.Environments.properties;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.util.ClassUtils;

/** Keeps the code, the IDE metadata and the manual in step. */
class MetadataTests {
  private static final String POOL = "executor-guard.pools.*.";
  private static final String PROFILE = "executor-guard.profiles.*.";
  private static final Pattern ROW =
      Pattern.compile("(?m)^\\| `([^`]+)` \\| ([^|]+) \\| [^|]+ \\|$");
  private static final Map<String, JsonNode> metadata = new LinkedHashMap<>();

  @BeforeAll
  static void readMetadata() throws IOException {
    Path file = Path.of("target/classes/META-INF/spring-configuration-metadata.json");
    for (JsonNode item : new ObjectMapper().readTree(file.toFile()).get("properties")) {
      if (!item.get("name").asText().startsWith("management.endpoint.")) {
        metadata.put(item.get("name").asText(), item);
      }
    }
  }

  @Test
  void metadataDescribesEveryKeyAndNoOther() {
    List<String> keys = new ArrayList<>(List.of("executor-guard.pools", "executor-guard.profiles"));
    Section.keysOf(GlobalProperties.class)
        .keySet()
        .forEach(key -> keys.add("executor-guard." + key));
    PoolProperties.KEYS.forEach(key -> keys.addAll(List.of(POOL + key, PROFILE + key)));
    keys.remove(PROFILE + "profile");

    assertThat(metadata).containsOnlyKeys(keys);
    assertThat(metadata.values())
        .allSatisfy(item -> {
          String type = item.get("type").asText().replaceAll(".*,|>", "");
          assertThat(ClassUtils.isPresent(type, null)).as(type).isTrue();
          assertThat(item.get("description").asText()).endsWith(".");
        });
  }

  @Test
  void writingOutADefaultChangesNothing() {
    String pool = "executor-guard.pools.a.core-size=1";
    ExecutorGuardSettings defaults = properties(pool).settings();

    assertThat(metadata.values())
        .filteredOn(item -> item.has("defaultValue"))
        .isNotEmpty()
        .allSatisfy(item -> {
          String line =
              item.get("name").asText().replace("*", "a") + "=" + item.get("defaultValue").asText();
          assertThat(
                  properties(pool, "executor-guard.profiles.a=", line)
                      .andProperties("executor-guard.pools.a.profile=a")
                      .settings())
              .as(line)
              .usingRecursiveComparison()
              .isEqualTo(defaults);
        });
  }

  @Test
  void theManualHasEveryKeyWithItsDefault() throws IOException {
    Map<String, String> manual = new LinkedHashMap<>();
    ROW.matcher(Files.readString(Path.of("../docs/settings.md")))
        .results()
        .forEach(row -> manual.put(row.group(1), row.group(2)));
    List<String> keys = new ArrayList<>(PoolProperties.KEYS);
    keys.addAll(Section.keysOf(GlobalProperties.class).keySet());

    assertThat(manual).containsOnlyKeys(keys);
    manual.forEach((key, shown) -> {
      JsonNode item = metadata.getOrDefault(POOL + key, metadata.get("executor-guard." + key));
      if (item.has("defaultValue")) {
        assertThat(shown).as(key).isEqualTo("`" + item.get("defaultValue").asText() + "`");
      } else if (shown.equals("none")) {
        assertThat(ValueRules.mayBeNone(key)).as(key).isTrue();
      } else {
        assertThat(item.get("description").asText()).containsIgnoringCase(shown);
      }
    });
  }
}
