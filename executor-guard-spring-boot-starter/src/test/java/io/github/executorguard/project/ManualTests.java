package io.github.executorguard.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.io.ByteArrayResource;

/** The manual's Java compiles, its YAML binds and its links lead somewhere. */
class ManualTests {
  private static final Pattern IMPORT = Pattern.compile("(?m)^import .*$");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

  /** This page's examples depend on each other, and are run as well as compiled. */
  private static final String RUN_PAGE = "testing-your-code.md";

  /** What an example may use without importing it. */
  private static final String IMPORTS =
      Stream.of(
                  "io.github.executorguard",
                  "io.github.executorguard.durable",
                  "io.github.executorguard.sizing",
                  "io.github.executorguard.web",
                  "io.micrometer.core.instrument",
                  "java.time",
                  "java.util",
                  "java.util.concurrent",
                  "org.slf4j",
                  "org.springframework.beans.factory.annotation",
                  "org.springframework.context",
                  "org.springframework.context.annotation",
                  "org.springframework.jdbc.core",
                  "org.springframework.scheduling.annotation",
                  "org.springframework.stereotype",
                  "org.springframework.transaction.annotation",
                  "org.springframework.web.bind.annotation")
              .map(name -> "import " + name + ".*;")
              .collect(Collectors.joining())
          + "import static org.assertj.core.api.Assertions.*;";

  /** What a fragment may assume of the class around it. */
  private static final String SURROUNDINGS =
      """
      record UsageEvent() {}
      interface UsageRepository { void insert(UsageEvent event); }
      UsageRepository repository;
      GuardedExecutor pool;
      """;

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
      return Stream.concat(Stream.of(Path.of("../README.md")), docs.sorted())
          .filter(page -> page.toString().endsWith(".md"))
          .toList();
    }
  }

  private static List<Named<String>> blocks(String language) throws IOException {
    Pattern fenced = Pattern.compile("(?ms)^```" + language + "\\R(.*?)^```");
    List<Named<String>> blocks = new ArrayList<>();
    for (Path page : pages()) {
      fenced
          .matcher(Files.readString(page))
          .results()
          .forEach(block -> blocks.add(Named.of(page.getFileName().toString(), block.group(1))));
    }
    return blocks;
  }

  static List<Named<String>> javaExamples() throws IOException {
    return blocks("java").stream().filter(block -> !block.getName().equals(RUN_PAGE)).toList();
  }

  static Stream<Named<String>> testingExamples() throws IOException {
    return blocks("java").stream().filter(block -> block.getName().equals(RUN_PAGE));
  }

  @ParameterizedTest
  @MethodSource("testingExamples")
  void examplesOfTestsAreClassesOfThisSuite(String example) {
    String name = example.replaceFirst("(?ms).*?^class (\\w+).*", "$1");

    assertThat(Path.of("src/test/java/io/github/executorguard/shop", name + ".java"))
        .content(UTF_8)
        .containsIgnoringWhitespaces(example);
  }

  static Stream<Named<String>> settingsExamples() throws IOException {
    return blocks("yaml").stream().filter(block -> block.getPayload().contains("executor-guard:"));
  }

  @ParameterizedTest
  @MethodSource("javaExamples")
  void javaCompilesAsMembersOrAsStatements(String example, @TempDir Path classes) {
    String imports =
        IMPORTS
            + IMPORT
                .matcher(example)
                .results()
                .map(MatchResult::group)
                .collect(Collectors.joining());
    String code = IMPORT.matcher(example).replaceAll("").replaceFirst("^package .*", "");
    String around =
        "%s class Surroundings { %s } class Example extends Surroundings { "
            .formatted(imports, SURROUNDINGS);

    String asMembers = errorsIn(around + code + "}", classes);
    String errors =
        asMembers.isEmpty()
            ? ""
            : errorsIn(around + "void run() throws Exception {" + code + "}}", classes);

    assertThat(errors).as("%s%nAs members: %s", example, asMembers).isEmpty();
  }

  private static String errorsIn(String source, Path classes) {
    JavaFileObject file =
        new SimpleJavaFileObject(URI.create("string:///Example.java"), JavaFileObject.Kind.SOURCE) {
          @Override
          public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return source;
          }
        };
    StringWriter output = new StringWriter();
    List<String> options = List.of("-proc:none", "-d", classes.toString());
    boolean compiled =
        ToolProvider.getSystemJavaCompiler()
            .getTask(output, null, null, options, null, List.of(file))
            .call();
    return compiled ? "" : output.toString();
  }

  @ParameterizedTest
  @MethodSource("settingsExamples")
  void settingsBind(String example) throws IOException {
    ConfigurableEnvironment environment = new AbstractEnvironment() {};
    new YamlPropertySourceLoader()
        .load("example", new ByteArrayResource(example.getBytes(UTF_8)))
        .forEach(environment.getPropertySources()::addFirst);

    assertThat(ExecutorGuardSettings.from(environment))
        .isNotEqualTo(ExecutorGuardSettings.from(new AbstractEnvironment() {}));
  }

  @Test
  void linksLeadToFilesAndHeadings() throws IOException {
    for (Path page : pages()) {
      for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        assertThat(target).as("a link in %s", page).exists();
        if (link.group(2) != null) {
          assertThat(anchorsOf(target)).as("a link in %s", page).contains(link.group(2));
        }
      }
    }
  }

  private static List<String> anchorsOf(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(heading ->
            heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip().replace(' ', '-'))
        .toList();
  }
}
