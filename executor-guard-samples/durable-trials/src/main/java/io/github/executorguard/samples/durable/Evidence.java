package io.github.executorguard.samples.durable;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.jdbc.core.JdbcTemplate;

/** What the nodes of a crash trial reported, to be held against what the database has. */
final class Evidence {
  private final Set<Integer> acknowledged = new HashSet<>();
  private final Map<Integer, List<String>> attempts = new HashMap<>();
  private final Map<Integer, Integer> postings = new HashMap<>();
  private int acknowledgedAgain;

  /** A node places an order again only if the database has lost the first commit. */
  synchronized void committed(int order) {
    if (!acknowledged.add(order)) {
      acknowledgedAgain++;
    }
  }

  synchronized void started(int order, String id) {
    attempts.computeIfAbsent(order, first -> new ArrayList<>()).add(id);
  }

  synchronized void posting(int order) {
    postings.merge(order, 1, Integer::sum);
  }

  /** As {@link #interrupted}, for the ordered calls. */
  synchronized long postingsInterrupted() {
    return postings.entrySet().stream()
        .filter(order -> order.getKey() % 100 != 0 && order.getValue() > 1)
        .count();
  }

  synchronized int ordersStarted() {
    return attempts.size();
  }

  /** The orders that ran more than once, other than those that are declined on purpose. */
  synchronized long interrupted() {
    return attempts.entrySet().stream()
        .filter(order -> order.getKey() % 100 != 0 && order.getValue().size() > 1)
        .count();
  }

  /** Counts each kind of fault. All must be zero. */
  synchronized Map<String, Long> faults(JdbcTemplate jdbc, int orders) {
    Map<String, Long> faults = new LinkedHashMap<>();
    faults.put("orders missing", orders - count(jdbc, "orders"));
    faults.put("acknowledged commits lost", (long) acknowledgedAgain);
    faults.put(
        "orders never charged", count(jdbc, "orders where id not in (select id from charges)"));
    faults.put(
        "orders charged twice",
        count(jdbc, "(select id from charges group by id having count(*) > 1) twice"));
    faults.put(
        "charges without an order", count(jdbc, "charges where id not in (select id from orders)"));
    faults.put("rolled-back calls that ran", attempts.keySet().stream().filter(o -> o < 0).count());
    faults.put(
        "calls whose id changed",
        attempts.values().stream().filter(ids -> Set.copyOf(ids).size() > 1).count());
    faults.put("calls left in the table", count(jdbc, "durable_billing_executor"));
    faults.put(
        "orders never posted", count(jdbc, "orders where id not in (select id from entries)"));
    faults.put(
        "entries repeated, out of order or rolled back",
        count(
            jdbc,
            "entries where id < 0 or previous <> greatest(0, id - %d)"
                .formatted(BillingNode.ACCOUNTS)));
    return faults;
  }

  private static long count(JdbcTemplate jdbc, String from) {
    return requireNonNull(jdbc.queryForObject("select count(*) from " + from, Long.class));
  }
}
