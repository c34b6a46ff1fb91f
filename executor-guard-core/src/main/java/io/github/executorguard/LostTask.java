package io.github.executorguard;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A task that a pool rejected, dropped or abandoned.
 *
 * @param pool the pool's name
 * @param name the task's name, such as {@code UsageRecorder.record}
 * @param key whose the task is: its {@link TaskKey} or the key given to {@code forKey}, or else its
 *     name
 * @param task the {@code Runnable} or {@code Callable} that was submitted, or a batcher's item
 * @param arguments the arguments of a tracked {@code @Async} call; otherwise empty
 * @param outcome rejected, dropped or abandoned
 * @param reason why
 */
public record LostTask(
    String pool,
    String name,
    String key,
    Object task,
    List<@Nullable Object> arguments,
    Outcome outcome,
    Reason reason) {}
