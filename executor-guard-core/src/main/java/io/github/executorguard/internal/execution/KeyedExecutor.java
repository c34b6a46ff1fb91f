package io.github.executorguard.internal.execution;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.springframework.core.task.AsyncTaskExecutor;

/** Submits tasks to a pool under one key. */
public record KeyedExecutor(TaskSubmitter submitter, String key) implements AsyncTaskExecutor {
  @Override
  public void execute(Runnable task) {
    submitter.execute(task, key);
  }

  @Override
  public Future<?> submit(Runnable task) {
    return submitCompletable(task);
  }

  @Override
  public <T> Future<T> submit(Callable<T> task) {
    return submitCompletable(task);
  }

  @Override
  public CompletableFuture<Void> submitCompletable(Runnable task) {
    return submitter.submit(task, false, null, key);
  }

  @Override
  public <T> CompletableFuture<T> submitCompletable(Callable<T> task) {
    return submitter.submit(task, true, null, key);
  }
}
