package io.github.executorguard.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Rules for the packages of core and the starter together. */
class ArchitectureTests {
  private static final String ROOT = "io.github.executorguard";
  private static final String INTERNAL = ROOT + ".internal";
  private static final String[] STARTER =
      Stream.of("autoconfigure", "durable", "guarded", "operations", "web", "internal.boot")
          .map(name -> ROOT + "." + name + "..")
          .toArray(String[]::new);
  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(ROOT);

  @Test
  void internalPackagesHaveNoCycles() {
    slices().matching(INTERNAL + ".(**)").should().beFreeOfCycles().check(LIBRARY);
  }

  @Test
  void coreDoesNotDependOnTheStarter() {
    noClasses()
        .that()
        .resideOutsideOfPackages(STARTER)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(STARTER)
        .check(LIBRARY);
  }

  @Test
  void diagnosisDoesNotDependOnDispatchOrExecution() {
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + ".diagnosis..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(INTERNAL + ".dispatch..", INTERNAL + ".execution..")
        .check(LIBRARY);
  }

  @Test
  void publicSignaturesExposeNoInternalType() {
    List<String> signatures = new ArrayList<>();
    for (JavaClass type : LIBRARY) {
      if (isPublicApi(type)) {
        Class<?> api = type.reflect();
        signatures.add(
            api.toGenericString()
                + " extends "
                + api.getGenericSuperclass()
                + Arrays.toString(api.getGenericInterfaces()));
        Stream.<Executable>concat(
                Stream.of(api.getDeclaredConstructors()), Stream.of(api.getDeclaredMethods()))
            .filter(member -> isVisible(member.getModifiers()))
            .forEach(member -> signatures.add(member.toGenericString()));
        Stream.of(api.getDeclaredFields())
            .filter(field -> isVisible(field.getModifiers()))
            .forEach(field -> signatures.add(field.toGenericString()));
      }
    }

    assertThat(signatures).isNotEmpty().filteredOn(text -> text.contains(INTERNAL)).isEmpty();
  }

  private static boolean isPublicApi(JavaClass type) {
    return !type.getPackageName().startsWith(INTERNAL)
        && type.getModifiers().contains(JavaModifier.PUBLIC)
        && type.getEnclosingClass().map(ArchitectureTests::isPublicApi).orElse(true);
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  @Test
  void noTwoTypesShareASimpleName() {
    Map<String, List<String>> byName =
        LIBRARY.stream()
            .filter(type -> !type.isAnonymousClass() && !type.getSimpleName().isEmpty())
            .filter(type -> !type.getSimpleName().equals("package-info"))
            .collect(
                Collectors.groupingBy(
                    JavaClass::getSimpleName,
                    Collectors.mapping(JavaClass::getName, Collectors.toList())));

    assertThat(byName.values()).isNotEmpty().filteredOn(names -> names.size() > 1).isEmpty();
  }
}
