package io.github.executorguard.durable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.io.IOException;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.ResolvableType;
import org.springframework.core.io.ClassPathResource;

class PayloadFormatTests {
  enum Plan {
    PAY_AS_YOU_GO;

    @Override
    public String toString() {
      return "a label that may change";
    }
  }

  record Usage(
      UUID id,
      String account,
      long tokens,
      BigDecimal price,
      Plan plan,
      Instant at,
      OffsetDateTime local,
      ZonedDateTime zoned,
      LocalDate day,
      Duration took,
      List<String> tags,
      Map<String, Long> counts,
      String note) {}

  private static final Usage USAGE =
      new Usage(
          UUID.fromString("0194f3a2-7b1c-7d3e-8f40-123456789abc"),
          "청구 \"ada\"",
          9007199254740993L,
          new BigDecimal("0.000012500000000000000001"),
          Plan.PAY_AS_YOU_GO,
          Instant.parse("2025-03-09T01:02:03.000000004Z"),
          OffsetDateTime.parse("2025-03-09T10:02:03+09:00"),
          ZonedDateTime.parse("2025-03-09T10:02:03+09:00[Asia/Seoul]"),
          LocalDate.parse("2025-03-09"),
          Duration.ofMillis(1500),
          List.of("a", "b"),
          Map.of("input", 1L),
          null);

  static Stream<Named<Json>> jacksons() {
    return Stream.of(
        Named.of("Jackson 2", Jackson2Json.create()), Named.of("Jackson 3", Jackson3Json.create()));
  }

  private static PayloadFormat format(Json json, Type type) {
    return new PayloadFormat(json, "charge", type, 1024);
  }

  private static Object roundTrip(Json json, Type type, Object payload) {
    return format(json, type).read(format(json, type).write(payload).getBytes(UTF_8));
  }

  private static Type listOf(Class<?> element) {
    return ResolvableType.forClassWithGenerics(List.class, element).getType();
  }

  @ParameterizedTest
  @MethodSource("jacksons")
  void readsAndWritesTheFixture(Json json) throws IOException {
    String fixture = new ClassPathResource("format-1.json", getClass()).getContentAsString(UTF_8);

    assertThat(format(json, Usage.class).read(fixture.getBytes(UTF_8))).isEqualTo(USAGE);
    assertThat(format(json, Usage.class).write(USAGE)).isEqualTo(fixture.strip());
  }

  static class Account {
    private String name;
    private Set<String> roles;

    public boolean isAnonymous() {
      return name == null && roles == null;
    }
  }

  static class Company extends Account {
    String taxNumber = "1";
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonSubTypes(@JsonSubTypes.Type(value = Card.class, name = "card"))
  interface Payment {}

  record Card(int cents) implements Payment {}

  @ParameterizedTest
  @MethodSource("jacksons")
  void keepsWhatAnArgumentHolds(Json json) {
    Account account = new Account();
    account.name = "no getter";
    account.roles = Set.of("a", "b", "c", "d", "e");

    assertThat(roundTrip(json, Account.class, account))
        .usingRecursiveComparison()
        .isEqualTo(account);
    assertThat(roundTrip(json, listOf(Payment.class), List.of(new Card(5))))
        .isEqualTo(List.of(new Card(5)));
    assertThat(roundTrip(json, byte[].class, new byte[] {0, -1})).isEqualTo(new byte[] {0, -1});
    assertThat(roundTrip(json, String.class, "\0 \uD800 😀")).isEqualTo("\0 \uD800 😀");
    assertThat(roundTrip(json, Usage.class, null)).isNull();
  }

  record Loose(Object value) {}

  record Untyped(Runnable action) {}

  @ParameterizedTest
  @MethodSource("jacksons")
  void refusesWhatWouldNotArriveIntact(Json json) {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    List<Object[]> cases =
        List.of(
            new Object[] {Account.class, new Company()},
            new Object[] {listOf(Account.class), List.of(new Company())},
            new Object[] {Object.class, new Card(5)},
            new Object[] {Loose.class, new Loose(USAGE.price())},
            new Object[] {Loose.class, new Loose(cycle)},
            new Object[] {Untyped.class, new Untyped(() -> {})});

    for (Object[] refused : cases) {
      assertThatIllegalArgumentException()
          .as("%s", refused[0])
          .isThrownBy(() -> format(json, (Type) refused[0]).write(refused[1]))
          .withMessageStartingWith("Nothing was stored: the argument of 'charge'");
    }
  }

  @ParameterizedTest
  @MethodSource("jacksons")
  void theLimitIsExactAndEndsAHugeArgumentEarly(Json json) {
    int envelope = "{\"format\":1,\"payload\":\"\"}".length();

    assertThat(format(json, String.class).write("x".repeat(1024 - envelope))).hasSize(1024);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> format(json, String.class).write("x".repeat(1025 - envelope)))
        .withMessageContaining("over 1024 bytes");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                format(json, listOf(String.class))
                    .write(Collections.nCopies(Integer.MAX_VALUE, "x".repeat(100))))
        .withMessageContaining("over 1024 bytes");
  }

  record Amount(int cents) {}

  @ParameterizedTest
  @MethodSource("jacksons")
  void aRemovedFieldIsIgnoredAndANumberIsNeverMadeUp(Json json) {
    PayloadFormat format = format(json, Amount.class);
    String stored = "{\"format\":1,\"payload\":%s}";

    assertThat(format.read(stored.formatted("{\"cents\":5,\"old\":1}").getBytes(UTF_8)))
        .isEqualTo(new Amount(5));
    for (String payload : List.of("{}", "{\"cents\":null}", "{\"cents\":5.7}")) {
      assertThatThrownBy(() -> format.read(stored.formatted(payload).getBytes(UTF_8)))
          .hasMessageContaining("cannot be read");
    }
  }

  @ParameterizedTest
  @MethodSource("jacksons")
  void storedTextCannotChooseAClass(Json json) {
    String stored = "{\"format\":1,\"payload\":{\"value\":{\"@class\":\"java.io.File\"}}}";

    assertThat(format(json, Loose.class).read(stored.getBytes(UTF_8)))
        .isEqualTo(new Loose(Map.of("@class", "java.io.File")));
  }
}
