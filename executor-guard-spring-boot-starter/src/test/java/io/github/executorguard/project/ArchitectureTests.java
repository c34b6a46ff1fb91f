package io.github.executorguard.project;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTests {
  private static final String ROOT = "io.github.executorguard";
  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(ROOT);

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.github.(**)").should().beFreeOfCycles().check(LIBRARY);
  }

  @Test
  void featuresBuildOnTheSettingsAndNothingBuildsOnOperations() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("settings")
        .definedBy(ROOT + ".autoconfigure")
        .layer("features")
        .definedBy(ROOT + ".guarded", ROOT + ".web", ROOT + ".durable")
        .layer("operations")
        .definedBy(ROOT + ".operations")
        .whereLayer("settings")
        .mayNotAccessAnyLayer()
        .whereLayer("features")
        .mayOnlyAccessLayers("settings")
        .whereLayer("operations")
        .mayNotBeAccessedByAnyLayer()
        .check(LIBRARY);
  }
}
