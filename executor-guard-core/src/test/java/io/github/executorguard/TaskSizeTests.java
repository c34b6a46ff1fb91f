package io.github.executorguard;

import static io.github.executorguard.PoolFixture.sized;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.TaskSpec;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a waiting task from {@code execute} takes of the heap. */
class TaskSizeTests {
  // With compressed pointers, which are the default below a heap of 32 GB.
  private static final int HEADER = 12;
  private static final int REFERENCE = 4;
  private static final Map<Class<?>, Integer> PRIMITIVES = Map.of(boolean.class, 1, long.class, 8);

  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  @Test
  void aWaitingRunnableTakes64BytesAndSharesTheRest() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    fixture.fill(pool, 1);
    pool.execute(() -> {});
    pool.execute(() -> {});

    List<Task> queued = pool.engine.dispatcher().queued();

    assertThat(queued).hasSize(2).allSatisfy(task -> assertThat(sizeOf(task)).isBetween(57, 64));
    assertThat(queued.get(0))
        .extracting("spec")
        .isInstanceOfSatisfying(
            TaskSpec.class, spec -> assertThat(queued.get(1)).extracting("spec").isSameAs(spec));
  }

  private static int sizeOf(Object object) {
    return HEADER
        + Stream.<Class<?>>iterate(object.getClass(), Objects::nonNull, Class::getSuperclass)
            .flatMap(type -> Stream.of(type.getDeclaredFields()))
            .filter(field -> !Modifier.isStatic(field.getModifiers()))
            .map(Field::getType)
            .mapToInt(type -> type.isPrimitive() ? PRIMITIVES.get(type) : REFERENCE)
            .sum();
  }
}
