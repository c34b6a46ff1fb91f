package io.github.executorguard.samples.durable;

import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;

/** Runs the trials named on the command line. All but one need the with-database script. */
public final class Trials {
  private Trials() {}

  /** Exits with a failure if a trial finds work lost or done twice. */
  public static void main(String[] names) throws Exception {
    for (String name : names.length == 0 ? new String[] {""} : names) {
      switch (name) {
        case "crash" -> onServer(server -> CrashTrial.onCluster(server, 10_000, 16).run());
        case "crash-short" -> onServer(server -> CrashTrial.onCluster(server, 1_500, 5).run());
        case "crash-h2" -> crashH2();
        case "calls" -> onServer(server -> new CallBenchmark(server).run());
        case "throughput" -> onServer(server -> new ThroughputBenchmark(server).compare(1));
        case "throughput-3" -> onServer(server -> new ThroughputBenchmark(server).compare(3));
        case "backlog" -> onServer(server -> new ThroughputBenchmark(server).underBacklog());
        case "ordered" -> onServer(server -> new OrderedBenchmark(server).run());
        case "batching" -> onServer(server -> new BatchingBenchmark(server).run());
        default ->
            throw new IllegalArgumentException(
                "Name one or more of: crash crash-short crash-h2 calls throughput throughput-3 backlog ordered batching");
      }
    }
  }

  private interface Trial {
    void run(DatabaseServer server) throws Exception;
  }

  private static void onServer(Trial trial) throws Exception {
    trial.run(DatabaseServer.withEmptySchema());
  }

  private static void crashH2() throws Exception {
    Path folder = Files.createTempDirectory("durable-trials");
    try {
      CrashTrial.onEmbedded("jdbc:h2:file:" + folder.resolve("billing"), 800, 4).run();
    } finally {
      FileSystemUtils.deleteRecursively(folder);
    }
  }
}
