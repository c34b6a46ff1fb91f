package io.github.executorguard.samples.slowapi;

import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.bulkhead.ThreadPoolBulkhead;
import io.github.resilience4j.bulkhead.ThreadPoolBulkheadConfig;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The two APIs on other libraries' pools. As in the incident, the request thread waits. */
@RestController
final class PeerApi implements DisposableBean {
  /** A pool of either library. */
  record Pool(Submitter submitter, AutoCloseable closer) {
    static Pool callerRuns(int core, int max, int queue) {
      ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
      pool.setCorePoolSize(core);
      pool.setMaxPoolSize(max);
      pool.setQueueCapacity(queue);
      pool.setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy());
      pool.initialize();
      return new Pool(pool::submit, pool::shutdown);
    }

    static Pool bulkhead(String name, int core, int max, int queue) {
      ThreadPoolBulkhead pool =
          ThreadPoolBulkhead.of(
              name,
              ThreadPoolBulkheadConfig.custom()
                  .coreThreadPoolSize(core)
                  .maxThreadPoolSize(max)
                  .queueCapacity(queue)
                  .build());
      return new Pool(task -> pool.submit(task).toCompletableFuture(), pool);
    }
  }

  interface Submitter {
    Future<String> submit(Callable<String> task);
  }

  private final Backend backend;
  private final Pool shared;
  private final Pool routing;

  PeerApi(Backend backend, Pool shared, Pool routing) {
    this.backend = backend;
    this.shared = shared;
    this.routing = routing;
  }

  @GetMapping("/fast")
  String lookUp() throws ExecutionException, InterruptedException {
    return shared.submitter().submit(backend::lookUp).get();
  }

  @GetMapping("/slow")
  String route() throws ExecutionException, InterruptedException {
    return routing.submitter().submit(backend::route).get();
  }

  @ExceptionHandler(BulkheadFullException.class)
  ResponseEntity<String> busy() {
    return ResponseEntity.status(HttpStatus.SERVICE_UNAVAILABLE)
        .header(HttpHeaders.RETRY_AFTER, "1")
        .body("busy");
  }

  @Override
  public void destroy() throws Exception {
    shared.closer().close();
    routing.closer().close();
  }
}
