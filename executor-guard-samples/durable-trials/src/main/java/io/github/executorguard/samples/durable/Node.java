package io.github.executorguard.samples.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A {@link BillingNode} process that the trial started, and what it has reported. */
final class Node {
  final int index;
  volatile boolean ready;
  volatile int idleAt = -1;
  volatile long lastStartedAt;

  private final Process process;
  private final PrintStream input;
  private final Thread reader;

  Node(int index, int nodes, String url, Path log, Evidence evidence) throws IOException {
    this.index = index;
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Xmx256m",
            "-cp",
            System.getProperty("java.class.path"),
            BillingNode.class.getName(),
            Integer.toString(index),
            Integer.toString(nodes));
    builder.environment().put(BillingNode.URL_VARIABLE, url);
    process = builder.redirectError(ProcessBuilder.Redirect.appendTo(log.toFile())).start();
    input = new PrintStream(process.getOutputStream(), true, UTF_8);
    reader = new Thread(() -> process.inputReader(UTF_8).lines().forEach(l -> read(l, evidence)));
    reader.setDaemon(true);
    reader.start();
  }

  private void read(String line, Evidence evidence) {
    String[] words = line.split(" ", -1);
    switch (words[0]) {
      case "ready" -> ready = true;
      case "idle" -> idleAt = Integer.parseInt(words[1]);
      case "committed" -> evidence.committed(Integer.parseInt(words[1]));
      case "posting" -> evidence.posting(Integer.parseInt(words[1]));
      case "started" -> {
        lastStartedAt = System.nanoTime();
        evidence.started(Integer.parseInt(words[1]), words[2]);
      }
      default -> System.err.println(line);
    }
  }

  boolean isAlive() {
    return process.isAlive();
  }

  void allow(int orders) {
    input.println(orders);
  }

  /** Sends SIGKILL. Through the handle, which leaves what the node last printed to be read. */
  void kill() throws InterruptedException {
    process.toHandle().destroyForcibly();
    process.waitFor();
    reader.join();
  }

  void signal(String signal) throws IOException, InterruptedException {
    Commands.run("sh", "-c", "kill -s \"$0\" \"$1\"", signal, Long.toString(process.pid()));
  }

  void shutDown() throws InterruptedException {
    input.close();
    if (!process.waitFor(1, TimeUnit.MINUTES) || process.exitValue() != 0) {
      throw new IllegalStateException("Node " + index + " did not shut down cleanly.");
    }
    reader.join();
  }
}
