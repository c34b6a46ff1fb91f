package io.github.executorguard.durable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.github.executorguard.internal.boot.durable.payload.Jackson2Json;
import io.github.executorguard.internal.boot.durable.payload.Jackson3Json;
import io.github.executorguard.internal.boot.durable.payload.Json;
import io.github.executorguard.internal.boot.durable.payload.PayloadFormat;
import java.io.IOException;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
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
    return format(json, type)
        .read(format(json, type).write(payload, null).getBytes(UTF_8))
        .payload();
  }

  private static Type listOf(Class<?> element) {
    return ResolvableType.forClassWithGenerics(List.class, element).getType();
  }

  @ParameterizedTest
  @MethodSource("jacksons")
  void readsAndWritesTheFixture(Json json) throws IOException {
    String fixture = new ClassPathResource("format-1.json", getClass()).getContentAsString(UTF_8);

    assertThat(format(json, Usage.class).read(fixture.getBytes(UTF_8)).payload()).isEqualTo(USAGE);
    assertThat(format(json, Usage.class).write(USAGE, null)).isEqualTo(fixture.strip());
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
          .isThrownBy(() -> format(json, (Type) refused[0]).write(refused[1], null))
          .withMessageStartingWith("Nothing was stored: the argument of 'charge'");
    }
  }

  @ParameterizedTest
  @MethodSource("jacksons")
  void theLimitIsExactAndEndsAHugeArgumentEarly(Json json) {
    int envelope = "{\"format\":1,\"payload\":\"\"}".length();

    assertThat(format(json, String.class).write("x".repeat(1024 - envelope), null)).hasSize(1024);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> format(json, String.class).write("x".repeat(1025 - envelope), null))
        .withMessageContaining("over 1024 bytes");
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            format(json, listOf(String.class))
                .write(Collections.nCopies(Integer.MAX_VALUE, "x".repeat(100)), null))
        .withMessageContaining("over 1024 bytes");
  }

  record Amount(int cents) {}

  @ParameterizedTest
  @MethodSource("jacksons")
  void aRemovedFieldIsIgnoredAndANumberIsNeverMadeUp(Json json) {
    PayloadFormat format = format(json, Amount.class);
    String stored = "{\"format\":1,\"payload\":%s}";

    assertThat(format.read(stored.formatted("{\"cents\":5,\"old\":1}").getBytes(UTF_8)).payload())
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

    assertThat(format(json, Loose.class).read(stored.getBytes(UTF_8)).payload())
        .isEqualTo(new Loose(Map.of("@class", "java.io.File")));
  }

  static class Order {
    long id = 7;

    @Override
    public boolean equals(Object other) {
      return other instanceof Order order && order.id == id;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(id);
    }
  }

  static class Refund extends Order {}

  static class Swapped {
    final String from;
    final String to;

    @JsonCreator
    Swapped(@JsonProperty("to") String first, @JsonProperty("from") String second) {
      this.from = first;
      this.to = second;
    }
  }

  record Link(Link next) {}

  record Holder<T>(T value) {}

  private static Type of(Class<?> container, Class<?>... elements) {
    return ResolvableType.forClassWithGenerics(container, elements).getType();
  }

  static Stream<Arguments> changed() {
    SortedSet<Integer> descending = new TreeSet<>(Comparator.reverseOrder());
    descending.addAll(List.of(1, 2));
    Queue<Integer> largestFirst = new PriorityQueue<>(Comparator.reverseOrder());
    largestFirst.add(1);
    return Stream.of(
        Arguments.of(Order.class, new Refund()),
        Arguments.of(of(Holder.class, Order.class), new Holder<>(new Refund())),
        Arguments.of(of(Set.class, Order.class), Set.of(new Refund())),
        Arguments.of(of(Map.class, String.class, Order.class), Map.of("a", new Refund())),
        Arguments.of(of(Optional.class, Order.class), Optional.of(new Refund())),
        Arguments.of(Order[].class, new Order[] {new Refund()}),
        Arguments.of(Loose.class, new Loose(5L)),
        Arguments.of(Loose.class, new Loose(new Card(5))),
        Arguments.of(
            of(Map.class, String.class, Object.class), Map.of("a", new BigDecimal("10.5"))),
        Arguments.of(Swapped.class, new Swapped("ada", "bo")),
        Arguments.of(Timestamp.class, Timestamp.valueOf("2026-01-01 10:00:00.123456789")),
        Arguments.of(of(Holder.class, Number.class), new Holder<>(new BigDecimal("19.99"))),
        Arguments.of(of(SortedSet.class, Integer.class), descending),
        Arguments.of(of(PriorityQueue.class, Integer.class), largestFirst),
        Arguments.of(of(Queue.class, Integer.class), largestFirst),
        Arguments.of(of(Queue.class, Integer.class), new PriorityQueue<>(List.of(1, 3, 2))));
  }

  @ParameterizedTest
  @MethodSource("changed")
  void refusesAnyChangeWhateverEqualsSays(Type type, Object payload) {
    jacksons()
        .forEach(json ->
            assertThatIllegalArgumentException()
                .isThrownBy(() -> format(json.getPayload(), type).write(payload, null))
                .withMessageContaining("arrives as a different"));
  }

  record Secret(String name, @JsonIgnore String password) {}

  @ParameterizedTest
  @MethodSource("jacksons")
  void acceptsWhatTheApplicationLeavesOutAndPlainData(Json json) {
    assertThat(roundTrip(json, Secret.class, new Secret("ada", "x")))
        .isEqualTo(new Secret("ada", null));
    assertThat(
            roundTrip(
                json,
                of(Map.class, String.class, Object.class),
                Map.of("n", 5, "list", List.of(6))))
        .isEqualTo(Map.of("n", 5, "list", List.of(6)));
    Set<Account> noEquals = new HashSet<>();
    for (String name : Billing.accounts(8)) {
      Account account = new Account();
      account.name = name;
      noEquals.add(account);
    }
    assertThat((Set<?>) roundTrip(json, of(HashSet.class, Account.class), noEquals)).hasSize(8);
  }

  @SuppressWarnings("JavaUtilDate") // applications still send them
  static Stream<Arguments> values() {
    Stream<Arguments> plain =
        Stream.of(
                Month.MARCH,
                Month.DECEMBER,
                DayOfWeek.MONDAY,
                Year.of(2026),
                YearMonth.of(2026, 3),
                MonthDay.of(3, 9),
                Period.ofMonths(3),
                LocalTime.of(1, 2),
                OffsetTime.parse("01:02+09:00"),
                LocalDateTime.parse("2026-03-09T01:02:03"),
                ZoneOffset.ofHours(9),
                ZonedDateTime.parse("2026-03-09T01:02:03Z"),
                ZonedDateTime.parse("2026-03-09T01:02:03Z[UTC]"),
                new Date(1_700_000_000_123L),
                new Timestamp(1_700_000_000_123L),
                java.sql.Date.valueOf("2026-03-09"),
                java.sql.Time.valueOf("01:02:03"),
                Locale.KOREA,
                Locale.forLanguageTag("zh-Hant-TW"),
                Currency.getInstance("KRW"),
                new BigDecimal("1E+3"),
                new BigDecimal("10.500"),
                Double.NaN,
                -0.0,
                0.1f,
                'x',
                OptionalInt.of(1))
            .map(value -> Arguments.of(value.getClass(), value));
    return Stream.concat(
        plain,
        Stream.of(
            Arguments.of(of(Map.class, Month.class, Month.class), Map.of(Month.MARCH, Month.MAY)),
            Arguments.of(of(Map.class, Plan.class, Long.class), Map.of(Plan.PAY_AS_YOU_GO, 1L)),
            Arguments.of(of(EnumSet.class, Month.class), EnumSet.of(Month.MARCH)),
            Arguments.of(of(Optional.class, String.class), Optional.empty()),
            Arguments.of(
                of(Set.class, String.class), new LinkedHashSet<>(List.of("z", "a", "m")))));
  }

  @ParameterizedTest
  @MethodSource("values")
  void eachJacksonReadsWhatTheOtherWrote(Type type, Object value) {
    for (Named<Json> writer : jacksons().toList()) {
      byte[] stored = format(writer.getPayload(), type).write(value, null).getBytes(UTF_8);
      for (Named<Json> reader : jacksons().toList()) {
        assertThat(format(reader.getPayload(), type).read(stored).payload())
            .as("%s read by %s", new String(stored, UTF_8), reader.getName())
            .isEqualTo(value)
            .hasToString(value.toString());
      }
    }
  }

  static class Cart {
    private final List<String> items = new ArrayList<>();

    public List<String> getLines() {
      return items;
    }
  }

  @ParameterizedTest
  @MethodSource("jacksons")
  void aListThatAGetterShowsUnderAnotherNameIsNotDoubled(Json json) {
    byte[] stored =
        "{\"format\":1,\"payload\":{\"items\":[\"a\"],\"lines\":[\"a\"]}}".getBytes(UTF_8);

    Cart cart = (Cart) format(json, Cart.class).read(stored).payload();

    assertThat(cart.getLines()).containsExactly("a");
  }

  @ParameterizedTest
  @MethodSource("jacksons")
  void readsAMonthAsEitherJacksonFirstStoredIt(Json json) {
    for (String month : List.of("3", "\"MARCH\"")) {
      byte[] stored = ("{\"format\":1,\"payload\":" + month + "}").getBytes(UTF_8);
      assertThat(format(json, Month.class).read(stored).payload()).isEqualTo(Month.MARCH);
    }
  }

  @ParameterizedTest
  @MethodSource("jacksons")
  void refusesADepthThatTheOtherJacksonWouldNotRead(Json json) {
    Link deep = Stream.iterate(new Link(null), Link::new).skip(600).findFirst().orElseThrow();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new PayloadFormat(json, "charge", Link.class, 1 << 20).write(deep, null));
  }
}
