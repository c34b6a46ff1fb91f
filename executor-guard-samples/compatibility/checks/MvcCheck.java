package example;

import io.github.executorguard.GuardedExecutor;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A guarded call answers while its pool has room, and gives 503 when it has none. */
@RestController
class MvcCheck implements Check {
  private final Work work;
  private final Http http;
  private final GuardedExecutor pool;

  MvcCheck(Work work, Http http, GuardedExecutor single) {
    this.work = work;
    this.http = http;
    this.pool = single;
  }

  @GetMapping("/guarded")
  String guarded() {
    return work.guarded();
  }

  @Override
  public void run() throws Exception {
    expectIn(http.get("/guarded").body(), "single-");
    // Half of Tomcat's 200, unless its threads are virtual.
    boolean virtual = Boolean.getBoolean("spring.threads.virtual.enabled");
    expect(pool.snapshot().maxHeldCallers().orElse(0), virtual ? 0 : 100);

    CompletableFuture<Void> release = new CompletableFuture<>();
    Future<Void> holder = pool.submit(release::join);
    HttpResponse<String> refusal = http.get("/guarded");
    release.complete(null);
    holder.get();
    expect(refusal.statusCode(), 503);
    expect(refusal.headers().firstValue("Retry-After").orElse("absent"), "1");
    expectIn(refusal.body(), "\"status\":503");
  }
}
