package io.github.executorguard.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Shows that {@link EngineRaceTests} can fail. Each case plants one race in a temporary copy of a
 * source file and runs one of those tests on it, in another JVM; the checker has to find the race.
 */
@Tag("model-checker")
@Timeout(600)
class PlantedRaceTests {
  private static final Path SOURCES = Path.of("src/main/java/io/github/executorguard/internal");
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final String LET_GO = "dispatcher.lock.unlock(); dispatcher.lock.lock();";
  private static final String HANG = "The execution has hung";

  /** The name, the file, the text to replace, its replacement, the test, and what it must say. */
  static Stream<Arguments> races() {
    return Stream.of(
        argumentSet(
            "a push onto the buffer is a plain write",
            "dispatch/SubmissionBuffer",
            "if (cell.compareAndSet(TOP, top, new Node(task, top, top.total + 1, opening))) {",
            "cell.set(TOP, new Node(task, top, top.total + 1, opening)); {",
            "submittersFillTheLastSlotsExactly",
            HANG),
        argumentSet(
            "the buffer is read and then closed, in two steps",
            "dispatch/SubmissionBuffer",
            "} while (!cell.compareAndSet(TOP, top, closed));",
            "} while (false); cell.set(TOP, closed);",
            "taskMeetsTheLastWorkerRetiring",
            HANG),
        argumentSet(
            "the claims are closed with a plain write",
            "dispatch/ClaimBuffer",
            "|| !window.claims.compareAndSet(count, UNCLAIMED, CLOSED))) {",
            "|| window.claims.getAndSet(count, CLOSED) == CLOSED)) {",
            "withdrawalMeetsAClaim",
            "Broken: a task runs once"),
        argumentSet(
            "the lock is let go between finding room and taking it",
            "dispatch/PoolState",
            "boolean startsThread =",
            LET_GO + " boolean startsThread =",
            "submittersGrowThePoolToItsMaximum",
            "Broken: two slots"),
        argumentSet(
            "a worker parks without a last look at its signal",
            "dispatch/Worker",
            "parked = true; if (!signalled) {",
            "if (!signalled) { parked = true;",
            "taskMeetsAWorkerGoingToSleep",
            HANG),
        argumentSet(
            "an interrupt is sent without checking that its task still runs",
            "dispatch/Worker",
            "if (interruptRequested && !interruptWithheld && target != null) {",
            "if (target != null) {",
            "cancelMeetsFinishAndItsInterruptStaysWithItsTask",
            "Broken: the next task is not interrupted"),
        argumentSet(
            "a cancel lets go of the lock before it settles",
            "dispatch/OutcomeRecorder",
            "settle(task, OutcomeReason.CANCELLED, null);",
            LET_GO.replace("dispatcher", "task.dispatcher()")
                + " settle(task, OutcomeReason.CANCELLED, null);",
            "cancelMeetsFinishAndItsInterruptStaysWithItsTask",
            "Broken: every task has one outcome"),
        argumentSet(
            "a held caller is checked for and then counted, in two steps",
            "dispatch/HeldCallers",
            "count.getAndUpdate(current -> current < limit ? current + 1 : current) < limit",
            "count.get() < limit && count.incrementAndGet() > 0",
            "callerLimitHolds",
            "Broken: one held caller"),
        argumentSet(
            "a worker looks for callbacks before it runs the task",
            "execution/TaskRunner",
            "boolean finished = task.runOn(worker); restoreThread(worker, task, before);",
            "boolean any = task.hasCallbacks(); boolean finished = task.runOn(worker);"
                + " if (any) restoreThread(worker, task, before);",
            "lateCallbackLeavesNothingForTheNextTask",
            "Broken: no user is left behind"));
  }

  @ParameterizedTest
  @MethodSource("races")
  void isCaught(
      String type, String sound, String racy, String test, String verdict, @TempDir Path copy)
      throws Exception {
    String anySpacing = Pattern.quote(sound).replace(" ", "\\E\\s+\\Q");
    String[] around = Files.readString(SOURCES.resolve(type + ".java")).split(anySpacing, -1);
    assertThat(around.length - 1).as("places in %s.java that read: %s", type, sound).isOne();
    Path source =
        Files.writeString(
            copy.resolve(Path.of(type + ".java").getFileName()), String.join(racy, around));
    String javac = "com.sun.tools.javac.Main";
    assertThat(java(copy, javac, "-proc:none", "-d", copy.toString(), source.toString()))
        .doesNotContain("error");

    assertThat(java(copy, PlantedRaceTests.class.getName(), test))
        .contains("LincheckAssertionError", verdict);
  }

  /** Returns the output of a JVM like this one, with these classes ahead of the real ones. */
  private static String java(Path classes, String... arguments) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", classes + File.pathSeparator + CLASS_PATH));
    command.addAll(List.of(arguments));
    Path output = classes.resolve("output");
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      process.waitFor();
      return Files.readString(output);
    } finally {
      process.destroyForcibly();
    }
  }

  /** Runs the one test of {@link EngineRaceTests} that is named. */
  public static void main(String[] arguments) throws Exception {
    EngineRaceTests.class.getDeclaredMethod(arguments[0]).invoke(new EngineRaceTests());
  }
}
