package io.github.executorguard.benchmarks.report;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.DefaultApplicationArguments;

/** What the command line asks for. */
public record Plan(List<String> parts, Pattern only, double length, long seed, Path out) {
  private static final List<String> OPTIONS = List.of("only", "length", "seed", "out");

  /** Reads the command line, or throws an {@link IllegalArgumentException} that names its fault. */
  public static Plan parse(List<String> knownParts, String... args) {
    ApplicationArguments given = new DefaultApplicationArguments(args);
    List<String> parts = given.getNonOptionArgs();
    requireKnown("part", parts, knownParts);
    requireKnown("option", given.getOptionNames(), OPTIONS);
    double length = Double.parseDouble(value(given, "length", "1"));
    if (!(length >= 0.1 && length <= 20)) {
      throw new IllegalArgumentException("--length must be from 0.1 to 20, not " + length);
    }
    return new Plan(
        parts.isEmpty() ? knownParts : parts,
        Pattern.compile(value(given, "only", "")),
        length,
        Long.parseLong(value(given, "seed", "1")),
        Path.of(value(given, "out", "target/benchmarks")));
  }

  private static void requireKnown(String kind, Iterable<String> given, List<String> known) {
    for (String name : given) {
      if (!known.contains(name)) {
        throw new IllegalArgumentException("There is no %s '%s'".formatted(kind, name));
      }
    }
  }

  private static String value(ApplicationArguments given, String name, String otherwise) {
    List<String> values = given.getOptionValues(name);
    if (values != null && values.size() != 1) {
      throw new IllegalArgumentException("Give --%s once, as --%s=VALUE".formatted(name, name));
    }
    return values == null ? otherwise : values.getFirst();
  }

  /** Returns whether this trial is to run, and if so prints its name as a progress line. */
  public boolean begin(String trial) {
    boolean wanted = only.matcher(trial).find();
    if (wanted) {
      System.err.println(trial);
    }
    return wanted;
  }

  /** Scales a count by the run's length, to no less than 1. */
  public int scale(int count) {
    return (int) Math.max(1, Math.round(count * length));
  }

  /** Returns the arguments that repeat one part of this run. */
  public String arguments(String part) {
    String subset = only.pattern().isEmpty() ? "" : " --only=" + only;
    return "%s --length=%s --seed=%d%s".formatted(part, length, seed, subset);
  }
}
