package io.github.executorguard.samples.durable;

import java.io.IOException;

/** Runs other programs. */
final class Commands {
  private Commands() {}

  static void run(String... command) throws IOException, InterruptedException {
    int status = new ProcessBuilder(command).inheritIO().start().waitFor();
    if (status != 0) {
      throw new IOException(String.join(" ", command) + " ended with status " + status);
    }
  }
}
