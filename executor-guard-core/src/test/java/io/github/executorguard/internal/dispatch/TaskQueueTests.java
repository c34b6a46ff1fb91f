package io.github.executorguard.internal.dispatch;

import static io.github.executorguard.internal.dispatch.TestTasks.task;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The queue's orders: by arrival, by deadline, and of eviction. */
class TaskQueueTests {
  private final TaskQueue queue = new TaskQueue(new AtomicLong()::getAndIncrement);

  private Task add(long submittedAt, long timeout) {
    Task task = task(submittedAt, timeout);
    queue.add(task, false);
    return task;
  }

  private static List<Task> chain(Task first) {
    return Stream.iterate(first, Objects::nonNull, Task::nextInBatch).toList();
  }

  @Test
  void aTimedTaskThatWasSlowToArriveKeepsItsPlace() {
    Task second = add(20, 100);
    Task third = add(20, 100);
    Task first = add(10, 100);

    assertThat(queue.toList()).containsExactly(first, second, third);
    assertThat(queue.earliestDeadline()).isSameAs(first);
  }

  @Test
  void arrivalAndDeadlineAreComparedAcrossTimeouts() {
    Task oldest = add(0, 100);
    Task urgent = add(1, 10);
    add(2, TaskSpec.NO_TIMEOUT);
    Task newest = add(3, 10);

    assertThat(List.of(queue.oldest(), queue.earliestDeadline(), queue.newest()))
        .containsExactly(oldest, urgent, newest);
  }

  @Test
  void aTaskThatStartedAThreadGoesAheadOfEarlierOnes() {
    add(0, 0);
    Task starter = task(1, 0);
    queue.add(starter, true);

    assertThat(queue.oldest()).isSameAs(starter);
  }

  @Test
  void aBatchIsTakenFromEitherEndAndRunsOldestFirst() {
    List<Task> all = LongStream.range(0, 7).mapToObj(at -> add(at, 100)).toList();

    assertThat(chain(queue.removeBatch(queue.newest(), 3))).isEqualTo(all.subList(4, 7));
    assertThat(chain(queue.removeBatch(queue.oldest(), 3))).isEqualTo(all.subList(0, 3));
    assertThat(queue.toList()).containsExactly(all.get(3));
  }

  @Test
  void evictionSparesWhatFreeWorkersAreAboutToTake() {
    List<Task> ordinary = List.of(add(0, 0), add(1, 0), add(2, 0));
    queue.add(task(3, 0), true);
    queue.add(TestTasks.task(null, TaskKind.MUST_RUN, "stage", "stage", 4, 0), false);

    assertThat(
            Stream.of(0, 1, 2, 3, 9)
                .map(spare -> queue.evictionCandidate(spare, false))
                .map(ordinary::indexOf))
        .containsExactly(0, 0, 1, 2, 2);
  }
}
