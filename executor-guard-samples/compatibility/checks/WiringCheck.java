package example;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.springframework.stereotype.Component;

/** Each way of calling reaches the executor that it names, and Boot keeps its own. */
@Component
class WiringCheck implements Check {
  private final Work work;
  private final Executor byName;
  private final Executor unnamed;

  WiringCheck(Work work, Executor resized, Executor unnamed) {
    this.work = work;
    this.byName = resized;
    this.unnamed = unnamed;
  }

  @Override
  public void run() {
    expectIn(work.plain().join().getName(), "task-");
    expectIn(threadOf(unnamed).getName(), "task-");
    expectIn(threadOf(byName).getName(), "resized-");
    expectIn(work.guarded(), "single-");
  }

  private static Thread threadOf(Executor executor) {
    return CompletableFuture.supplyAsync(Thread::currentThread, executor).join();
  }
}
