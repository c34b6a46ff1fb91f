package io.github.executorguard.internal.execution;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.dispatch.TaskKind;
import io.github.executorguard.internal.settings.Bounds;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides, from a task's class, whether the pool could tell its owner of a loss. */
final class TaskKinds {
  /** These libraries give an executor one step of some work, whose owner waits elsewhere. */
  private static final List<String> BRIDGES =
      List.of(
          "java.",
          "jdk.",
          "org.springframework.",
          "reactor.",
          "kotlinx.",
          "scala.",
          "io.micrometer.",
          "io.opentelemetry.",
          "io.reactivex.",
          "io.smallrye.",
          "io.grpc.",
          "io.netty.",
          "io.github.resilience4j.",
          "com.google.common.");

  /** These call {@code submit}, and then use its future only to cancel. */
  private static final List<String> FUTURE_IGNORERS =
      List.of(
          "org.springframework.web.context.request.async.",
          "reactor.core.scheduler.",
          "io.reactivex.");

  /** Enough to see past the pool's own frames and three or four executors that wrap it. */
  private static final int FRAMES_TO_SEARCH = 16;

  private static final StackWalker STACK = StackWalker.getInstance(Set.of(), FRAMES_TO_SEARCH);

  private record Traits(TaskKind whenExecuted, boolean ignoresFuture, boolean isWrapper) {}

  private static final ClassValue<Traits> TRAITS =
      new ClassValue<>() {
        @Override
        protected Traits computeValue(Class<?> type) {
          return new Traits(
              kindWhenExecuted(type),
              startsWithAny(type.getName(), FUTURE_IGNORERS),
              hasField(type, Runnable.class) || hasField(type, Callable.class));
        }
      };

  private TaskKinds() {}

  /** Returns the kind of a runnable from {@code execute}. */
  static TaskKind ofExecuted(Runnable body, @Nullable AsyncCall asyncCall, PoolProfile profile) {
    TaskKind kind = TRAITS.get(body.getClass()).whenExecuted();
    // An adapter made this future for a submit, and cancelling it would tell nobody.
    if (kind == TaskKind.FOREIGN_FUTURE
        && asyncCall == null
        && mayLoseAcceptedTasks(profile)
        && isCalledByFutureIgnorer()) {
      return TaskKind.MUST_RUN;
    }
    // Nobody waits for a void @Async method, whatever wraps it.
    return kind == TaskKind.MUST_RUN && asyncCall != null && asyncCall.isVoid()
        ? TaskKind.FIRE_AND_FORGET
        : kind;
  }

  /** Returns the kind of a task from {@code submit}. */
  static TaskKind ofSubmitted(Object body, @Nullable AsyncCall asyncCall, PoolProfile profile) {
    if (asyncCall != null || !mayLoseAcceptedTasks(profile)) {
      return TaskKind.SUBMITTED;
    }
    Traits traits = TRAITS.get(body.getClass());
    return traits.ignoresFuture() || (traits.isWrapper() && isCalledByFutureIgnorer())
        ? TaskKind.MUST_RUN
        : TaskKind.SUBMITTED;
  }

  private static boolean mayLoseAcceptedTasks(PoolProfile profile) {
    return profile.timeout() != null || Bounds.dropsWhenFull(profile);
  }

  /** A wrapper hides the class of the task inside it, but the submitter is still on the stack. */
  private static boolean isCalledByFutureIgnorer() {
    return STACK.walk(frames ->
        frames
            .limit(FRAMES_TO_SEARCH)
            // A frame that runs a task belongs to the caller's own thread, and not to this
            // submission.
            .takeWhile(frame ->
                !frame.getMethodName().equals("run") && !frame.getMethodName().equals("call"))
            .anyMatch(frame -> startsWithAny(frame.getClassName(), FUTURE_IGNORERS)));
  }

  private static TaskKind kindWhenExecuted(Class<?> type) {
    // A stage, and the task of a completion service, are futures but not the one that is awaited.
    if (Future.class.isAssignableFrom(type)
        && !CompletableFuture.AsynchronousCompletionTask.class.isAssignableFrom(type)
        && type.getNestHost() != ExecutorCompletionService.class) {
      return TaskKind.FOREIGN_FUTURE;
    }
    return startsWithAny(type.getName(), BRIDGES) || hasField(type, Runnable.class)
        ? TaskKind.MUST_RUN
        : TaskKind.FIRE_AND_FORGET;
  }

  private static boolean hasField(Class<?> type, Class<?> fieldType) {
    try {
      // Not through Spring's ReflectionUtils, whose cache would keep the class's loader alive.
      return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
          .flatMap(owner -> Stream.of(owner.getDeclaredFields()))
          .anyMatch(
              field -> field.getType() == fieldType && !Modifier.isStatic(field.getModifiers()));
    } catch (LinkageError fieldOfMissingClass) {
      return true; // the safe answer
    }
  }

  private static boolean startsWithAny(String className, List<String> packages) {
    return packages.stream().anyMatch(className::startsWith);
  }
}
