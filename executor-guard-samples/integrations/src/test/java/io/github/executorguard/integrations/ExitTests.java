package io.github.executorguard.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.GuardedExecutor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.DisposableBean;

/**
 * A task that calls {@code System.exit} waits for the shutdown hook, which must not wait for it.
 */
class ExitTests {
  static class Report implements DisposableBean {
    static final AtomicInteger RAN = new AtomicInteger();

    @Override
    public void destroy() {
      System.out.println("Ran before the beans were destroyed: " + RAN);
    }
  }

  public static void main(String[] arguments) {
    GuardedExecutor pool =
        Maker.GUARDED
            .run(List.of(Report.class), "executor-guard.shutdown.timeout=1h")
            .getBean(GuardedExecutor.class);
    pool.reconfigure(settings -> settings.coreSize(1).maxSize(1));
    pool.execute(() -> {
      IntStream.range(0, 20).forEach(i -> pool.execute(Report.RAN::incrementAndGet));
      System.exit(3);
    });
  }

  @Test
  void theApplicationEndsAfterTheTasksQueuedBehindIt(@TempDir Path folder) throws Exception {
    Path output = folder.resolve("output");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                ExitTests.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor()).isEqualTo(3);
      assertThat(Files.readString(output)).contains("Ran before the beans were destroyed: 20");
    } finally {
      process.destroyForcibly();
    }
  }
}
