package example;

import io.github.executorguard.Guarded;
import java.util.concurrent.CompletableFuture;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

/** The application's annotated methods. */
@Service
public class Work {
  @Async("usageExecutor")
  public void usage(Runnable task) {
    task.run();
  }

  @Async("wide-pool")
  public void wide(Runnable task) {
    task.run();
  }

  @Async("깊은.풀")
  public void deep(Runnable task) {
    task.run();
  }

  @Async("usageExecutor")
  public CompletableFuture<Thread> named() {
    return CompletableFuture.completedFuture(Thread.currentThread());
  }

  @Async
  public CompletableFuture<Thread> plain() {
    return CompletableFuture.completedFuture(Thread.currentThread());
  }

  @Guarded("single")
  public String guarded() {
    return Thread.currentThread().getName();
  }
}
