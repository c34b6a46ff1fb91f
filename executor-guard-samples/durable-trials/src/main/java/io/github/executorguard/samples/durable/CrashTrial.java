package io.github.executorguard.samples.durable;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/**
 * Charges for orders on real processes while breaking them, and checks that each committed order is
 * charged exactly once, and posted in its account's order. Each round releases more orders and
 * strikes while they are being charged.
 */
final class CrashTrial {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final int FREEZE_ROUND = 2;
  private static final int RESTART_ROUND = 4;

  private final Evidence evidence = new Evidence();
  private final List<Node> nodes = new ArrayList<>();
  private final @Nullable DatabaseServer server;
  private final String url;
  private final JdbcTemplate jdbc;
  private final int size;
  private final int orders;
  private final int rounds;
  private final Path log;

  private CrashTrial(@Nullable DatabaseServer server, String url, int size, int orders, int rounds)
      throws IOException {
    this.server = server;
    this.url = url;
    this.jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
    this.size = size;
    this.orders = orders;
    this.rounds = rounds;
    this.log = Files.createTempFile("durable-trials", ".log");
  }

  /**
   * Three nodes. One round freezes a node, one crashes the database, and the others kill a node.
   */
  static CrashTrial onCluster(DatabaseServer server, int orders, int rounds) throws IOException {
    return new CrashTrial(server, server.url(), 3, orders, rounds);
  }

  /** One node, which is killed together with its database in every round. */
  static CrashTrial onEmbedded(String url, int orders, int rounds) throws IOException {
    return new CrashTrial(null, url, 1, orders, rounds);
  }

  void run() throws IOException, InterruptedException {
    System.out.printf("%n%d orders on %d node(s), logging to %s%n", orders, size, log);
    jdbc.execute("create table orders (id integer primary key)");
    jdbc.execute("create table charges (id integer)"); // no key, so that a double charge shows
    jdbc.execute("create table entries (id integer, account integer, previous integer)");
    jdbc.execute("create index latest_entry on entries (account, id)");
    try {
      for (int index = 0; index < size; index++) {
        nodes.add(new Node(index, size, url, log, evidence));
      }
      for (int round = 1; round <= rounds; round++) {
        play(round);
      }
      nodes.forEach(node -> node.allow(orders));
      await("the last charge", () -> nodes.stream().allMatch(node -> node.idleAt == orders));
      for (Node node : nodes) {
        node.shutDown();
      }
    } finally {
      for (Node node : nodes) {
        node.kill();
      }
    }
    judge();
    Files.delete(log);
  }

  private void play(int round) throws IOException, InterruptedException {
    await("the nodes to start", () -> nodes.stream().allMatch(node -> node.ready));
    int quota = orders * round / rounds;
    nodes.forEach(node -> node.allow(quota));
    // Early enough that orders are still being placed, and later in later rounds.
    int strikeAt = quota - orders / rounds * (9 - round % 6) / 10;
    await("charges to start", () -> evidence.ordersStarted() >= strikeAt);
    Node busiest = nodes.stream().max(Comparator.comparingLong(n -> n.lastStartedAt)).orElseThrow();
    int progress = evidence.ordersStarted();
    String blow;
    if (server != null && round == RESTART_ROUND) {
      server.crashAndRestart();
      blow = "crashed and restarted the database";
    } else if (server != null && round == FREEZE_ROUND) {
      blow = freeze(busiest);
    } else {
      busiest.kill();
      Node heir = new Node(busiest.index, size, url, log, evidence);
      nodes.set(heir.index, heir);
      heir.allow(quota);
      blow = "killed node " + heir.index + " with SIGKILL";
    }
    System.out.printf("At %5d charges: %s%n", progress, blow);
  }

  /** Holds a node until the others have taken over and finished the rows that it had claimed. */
  private String freeze(Node node) throws IOException, InterruptedException {
    node.signal("STOP");
    // A row that the node had locked to commit is rightly left to it.
    String free =
        "select count(*) from (select 1 from durable_billing_executor for update skip locked) free";
    await("the takeover", () -> requireNonNull(jdbc.queryForObject(free, Integer.class)) == 0);
    node.signal("CONT");
    return "froze node " + node.index + " until the others had done its work, and thawed it";
  }

  private void await(String what, BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0 || !nodes.stream().allMatch(Node::isAlive)) {
        throw new IllegalStateException("Gave up waiting for " + what + ". See " + log);
      }
      Thread.sleep(5);
    }
  }

  private void judge() {
    Map<String, Long> faults = evidence.faults(jdbc, orders);
    faults.forEach((fault, count) -> System.out.printf("%6d %s%n", count, fault));
    System.out.printf("%6d charges were cut short and ran again%n", evidence.interrupted());
    System.out.printf(
        "%6d ordered calls were cut short and ran again%n", evidence.postingsInterrupted());
    if (faults.values().stream().anyMatch(count -> count != 0)) {
      throw new IllegalStateException("The trial found faults. See " + log);
    }
    if (evidence.interrupted() == 0) {
      throw new IllegalStateException("No blow struck a running charge, so nothing was proved.");
    }
    System.out.printf(
        "Each of %d committed orders was charged exactly once, and posted in order.%n", orders);
  }
}
