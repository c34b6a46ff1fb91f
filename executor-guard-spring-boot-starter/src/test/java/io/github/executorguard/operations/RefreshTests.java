package io.github.executorguard.operations;

import static io.github.executorguard.operations.StartupChecksTests.pool;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ConfigurableApplicationContext;

/** Edits a real file, and has Spring Cloud read it again. */
@ExtendWith(OutputCaptureExtension.class)
class RefreshTests {
  private static final List<String> AT_START =
      List.of(
          pool("core-size=2"),
          pool("max-size=5"),
          pool("timeout=20s"),
          pool("fair=true"),
          "executor-guard.pools.worker.core-size=1");

  @TempDir Path directory;
  private Path file;
  private ConfigurableApplicationContext context;

  @ImportAutoConfiguration({
    RefreshAutoConfiguration.class,
    ExecutorGuardAutoConfiguration.class,
    ExecutorGuardOperationsAutoConfiguration.class
  })
  static class Application {}

  @BeforeEach
  void start() throws IOException {
    file = Files.write(directory.resolve("pools.properties"), AT_START);
    context =
        new SpringApplicationBuilder(Application.class)
            .web(WebApplicationType.NONE)
            .lazyInitialization(true)
            .run("--spring.config.location=" + file.toUri(), "--spring.main.banner-mode=off");
  }

  @AfterEach
  void close() {
    context.close();
  }

  @Test
  void resizesWithoutLosingATask(CapturedOutput output) throws IOException {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    List<CompletableFuture<Void>> tasks = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      tasks.add(executor("usage").submitCompletable(gate::join));
    }
    refresh(
        pool("core-size=8"), pool("max-size=16"), pool("queue-capacity=2"), pool("timeout=none"));
    gate.complete(null);
    tasks.forEach(CompletableFuture::join);
    assertThat(sizes("usage")).isEqualTo("8/16/2");
    assertThat(output)
        .contains(
            "core-size 2 -> 8, max-size 5 -> 16, queue-capacity 100 -> 2, timeout 20s -> none")
        .doesNotContain("need a restart");
    refresh();
    assertThat(sizes("usage")).isEqualTo("2/5/100");
  }

  @Test
  void keepsALiveChangeUntilThatSettingIsEdited() throws IOException {
    executor("usage").reconfigure(settings -> settings.maxSize(9).queueCapacity(7));
    refresh("unrelated=1");
    assertThat(sizes("usage")).isEqualTo("2/9/7");
    refresh(pool("queue-capacity=50"));
    assertThat(sizes("usage")).isEqualTo("2/9/50");
  }

  @Test
  void anInvalidValueChangesNoPool(CapturedOutput output) throws IOException {
    refresh(pool("core-size=3"), "executor-guard.pools.worker.timeout=30");
    assertThat(sizes("usage")).isEqualTo("2/5/100");
    assertThat(output).contains("The refresh changed no pool", "has no unit");
    refresh(pool("core-size=3"));
    assertThat(sizes("usage")).isEqualTo("3/5/100");
  }

  @Test
  void aClashWithALiveChangeChangesNoPool(CapturedOutput output) throws IOException {
    executor("worker").reconfigure(settings -> settings.coreSize(8).maxSize(8));
    refresh(pool("core-size=3"), "executor-guard.pools.worker.max-size=4");
    assertThat(sizes("usage")).isEqualTo("2/5/100");
    assertThat(sizes("worker")).isEqualTo("8/8/100");
    assertThat(output).contains("The refresh changed no pool", "is below core-size 8");
  }

  @Test
  void saysWhatNeedsARestartAndAppliesTheRest(CapturedOutput output) throws IOException {
    refresh(
        pool("core-size=3"),
        pool("rejection=drop"),
        "executor-guard.pools.added.core-size=1",
        "executor-guard.shutdown.timeout=40s");
    assertThat(sizes("usage")).isEqualTo("3/5/100");
    assertThat(output)
        .contains(
            "need a restart",
            "pool 'usage' rejection abort -> drop",
            "adding pool 'added'",
            "executor-guard.shutdown");
  }

  @Test
  void changesEachWeightOnItsOwn() throws IOException {
    executor("usage").reconfigure(settings -> settings.weight("live", 9.0));
    refresh(pool("weights.Acme=2"), pool("weights.b=3"), pool("max-threads-per-key=1"));
    refresh(pool("weights.Acme=4"), pool("max-threads-per-key=2"));
    assertThat(executor("usage").profile().weights()).isEqualTo(Map.of("live", 9.0, "Acme", 4.0));
    assertThat(executor("usage").profile().maxThreadsPerKey()).isEqualTo(2);
  }

  @Test
  void fairAndItsWeightsWaitForARestart(CapturedOutput output) throws IOException {
    String worker = "executor-guard.pools.worker.";
    refresh(
        worker + "fair=true", worker + "weights.a=2", worker + "max-size=3", pool("ordered=true"));
    assertThat(sizes("worker")).isEqualTo("1/3/100");
    assertThat(executor("worker").profile().weights()).isEmpty();
    assertThat(output)
        .contains("need a restart", "'worker' fair false -> true", "'usage' ordered false -> true");
  }

  @Test
  void warnsOfAFindingThatTheChangeBrings(CapturedOutput output) throws IOException {
    refresh(pool("timeout=60s"));
    assertThat(output).containsOnlyOnce("[shutdown-too-short]");
  }

  /** Of two lines with one key, the later wins. */
  private void refresh(String... edits) throws IOException {
    List<String> lines = new ArrayList<>(AT_START);
    lines.addAll(List.of(edits));
    Files.write(file, lines);
    context.getBean(ContextRefresher.class).refresh();
  }

  private GuardedExecutor executor(String name) {
    return context.getBean(name, GuardedExecutor.class);
  }

  private String sizes(String name) {
    PoolProfile profile = executor(name).profile();
    return profile.coreSize() + "/" + profile.maxSize() + "/" + profile.queueCapacity();
  }
}
