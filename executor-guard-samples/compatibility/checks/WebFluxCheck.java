package example;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolRejectedException;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** An event loop may hand work to a pool, and is never made to wait for it. */
@RestController
class WebFluxCheck implements Check {
  private final Work work;
  private final Http http;
  private final GuardedExecutor pool;

  WebFluxCheck(Work work, Http http, GuardedExecutor single) {
    this.work = work;
    this.http = http;
    this.pool = single;
  }

  @GetMapping("/handed")
  Mono<String> handed() {
    return Mono.fromFuture(() -> pool.submitCompletable(() -> Thread.currentThread().getName()));
  }

  @GetMapping("/awaited")
  Mono<String> awaited() {
    return Mono.fromCallable(work::guarded)
        .onErrorResume(PoolRejectedException.class, e -> Mono.just(e.reason().name()));
  }

  @Override
  public void run() throws Exception {
    expect(http.get("/awaited").body(), "EVENT_LOOP");
    expectIn(http.get("/handed").body(), "single-");
  }
}
