package io.github.executorguard.samples.durable;

import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** Instances of one contender in this JVM, each with its own connections, on new tables. */
record Fleet(List<Contender.Instance> instances) implements AutoCloseable {
  static Fleet start(DatabaseServer server, Contender contender, int size, IntConsumer listener) {
    server.jdbc().execute("drop table if exists charges, " + contender.table());
    server.jdbc().execute(Contender.CHARGES);
    return new Fleet(Stream.generate(() -> contender.start(server, listener)).limit(size).toList());
  }

  /** Stores a charge on the first instance, in a transaction that ends with the given step. */
  void enqueue(int id, Runnable lastStep) {
    Contender.Instance first = instances.getFirst();
    first
        .transaction()
        .executeWithoutResult(status -> {
          first.enqueue(Contender.Charge.numbered(id));
          lastStep.run();
        });
  }

  void work() {
    instances.forEach(Contender.Instance::work);
  }

  @Override
  public void close() {
    instances.forEach(Contender.Instance::close);
  }
}
