package io.github.executorguard.samples.llmusage;

import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process that a test started, with its output in a file. Closing it is a SIGKILL. */
final class Program implements AutoCloseable {
  private final Process process;
  private final Path log;

  Program(Path folder, Path executable, List<String> arguments) throws IOException {
    log = Files.createTempFile(folder, executable.getFileName().toString(), ".log");
    process =
        new ProcessBuilder(
                Stream.concat(Stream.of(executable.toString()), arguments.stream()).toList())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  static Path onPath(String name) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> new AssertionError(name + " is not on PATH. Run .ci/monitoring."));
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  /** Waits for the output to name a port, which is the pattern's one group. */
  int awaitPort(String pattern) throws IOException {
    Matcher port = Pattern.compile(pattern).matcher("");
    await().atMost(Sample.PATIENCE).until(() -> port.reset(output()).find() || !process.isAlive());
    if (!process.isAlive()) {
      throw new AssertionError("The process ended:\n" + output());
    }
    return Integer.parseInt(port.group(1));
  }

  /** Sends SIGTERM, and returns the exit status. */
  int terminate() throws IOException, InterruptedException {
    process.destroy();
    if (!process.waitFor(Sample.PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
      throw new AssertionError("The process has not ended:\n" + output());
    }
    return process.exitValue();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
