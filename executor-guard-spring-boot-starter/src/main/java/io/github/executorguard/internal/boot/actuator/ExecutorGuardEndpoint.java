package io.github.executorguard.internal.boot.actuator;

import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_BAD_REQUEST;
import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_NOT_FOUND;

import io.github.executorguard.Finding;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import io.github.executorguard.internal.boot.checks.CheckRunner;
import io.github.executorguard.internal.boot.durable.monitoring.BacklogFigures;
import io.github.executorguard.internal.boot.durable.wiring.DurablePools;
import io.github.executorguard.internal.boot.refresh.PoolUpdater;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.lang.Nullable;

/**
 * Reports on pools and changes them. Spring's {@code @Nullable} is the one that both Boot lines
 * read.
 */
@WebEndpoint(id = ExecutorGuardEndpoint.ID, defaultAccess = Access.READ_ONLY)
final class ExecutorGuardEndpoint {
  static final String ID = "executorguard";

  record PoolsDescriptor(Map<String, ?> pools) implements OperationResponseBody {}

  private final PoolGroup group;
  private final CheckRunner checks;
  private final PoolUpdater updater;
  private final DeadWorkOperations deadWork;
  private final @Nullable DurablePools durable;

  ExecutorGuardEndpoint(
      PoolGroup group,
      CheckRunner checks,
      PoolUpdater updater,
      DeadWorkOperations deadWork,
      @Nullable DurablePools durable) {
    this.group = group;
    this.checks = checks;
    this.updater = updater;
    this.deadWork = deadWork;
    this.durable = durable;
  }

  /** Also serves what the console's page asks for: its files, and the overview. */
  @ReadOperation
  public WebEndpointResponse<Object> pools(@Nullable String view, @Nullable String file) {
    if (file != null) {
      return ConsoleFiles.serve(file);
    }
    if (view == null) {
      return new WebEndpointResponse<>(describeAll());
    }
    if (!view.equals("overview")) {
      return EndpointRequests.refuse(
          STATUS_BAD_REQUEST, "There is no view '%s', only 'overview'.".formatted(view));
    }
    List<Finding> findings = checks.findings();
    return new WebEndpointResponse<>(
        eachPool(pool -> PoolOverview.of(pool, findings, backlogOf(pool))));
  }

  PoolsDescriptor describeAll() {
    return eachPool(this::descriptorOf);
  }

  @ReadOperation
  public WebEndpointResponse<Object> pool(@Selector String pool) {
    return withPool(pool, this::describe);
  }

  @ReadOperation
  public WebEndpointResponse<Object> listDead(
      @Selector String pool, @Selector String section, @Nullable String limit) {
    return deadWork.list(pool, section, limit);
  }

  /**
   * Serves every POST. Actuator lets a field of the request replace a single selector, which would
   * change another pool than the URL names; so the selector is the whole path. The fields are text,
   * so that a malformed one is refused here, by name.
   */
  @WriteOperation
  public WebEndpointResponse<Object> write(
      @Selector(match = Selector.Match.ALL_REMAINING) String[] path,
      @Nullable String coreSize,
      @Nullable String maxSize,
      @Nullable String queueCapacity,
      @Nullable String timeout,
      @Nullable String maxThreadsPerKey,
      @Nullable String key,
      @Nullable String weight) {
    SettingsChange change =
        new SettingsChange(
            coreSize, maxSize, queueCapacity, timeout, maxThreadsPerKey, key, weight);
    if (path.length == 0 || path.length > 3) {
      return EndpointRequests.refuse(
          STATUS_NOT_FOUND, "POST to {pool}, to {pool}/dead or to {pool}/dead/{id}.");
    }
    if (path.length == 1) {
      return withPool(
          path[0], pool -> EndpointRequests.badRequestIfInvalid(() -> apply(pool, change)));
    }
    if (!change.isEmpty()) {
      return EndpointRequests.refuse(STATUS_BAD_REQUEST, "A retry takes no fields.");
    }
    return path.length == 2
        ? deadWork.retryAll(path[0], path[1])
        : deadWork.retry(path[0], path[1], path[2]);
  }

  /** Takes the whole path, as {@link #write} does, so that no parameter can name another call. */
  @DeleteOperation
  public WebEndpointResponse<Object> discardDead(
      @Selector(match = Selector.Match.ALL_REMAINING) String[] path) {
    return path.length == 3
        ? deadWork.discard(path[0], path[1], path[2])
        : EndpointRequests.refuse(STATUS_NOT_FOUND, "DELETE takes {pool}/dead/{id}.");
  }

  private WebEndpointResponse<Object> apply(GuardedExecutor pool, SettingsChange change) {
    updater.apply(Map.of(pool, change));
    return describe(pool);
  }

  private WebEndpointResponse<Object> describe(GuardedExecutor pool) {
    return new WebEndpointResponse<>(descriptorOf(pool));
  }

  private PoolDescriptor descriptorOf(GuardedExecutor pool) {
    return PoolDescriptor.of(pool, checks, backlogOf(pool));
  }

  private @Nullable BacklogFigures backlogOf(GuardedExecutor pool) {
    String name = pool.profile().name();
    return durable != null && durable.names().contains(name) ? durable.named(name).figures() : null;
  }

  private PoolsDescriptor eachPool(Function<GuardedExecutor, Object> entry) {
    Map<String, Object> pools = new TreeMap<>();
    byName().forEach((name, pool) -> pools.put(name, entry.apply(pool)));
    return new PoolsDescriptor(pools);
  }

  private WebEndpointResponse<Object> withPool(
      String name, Function<GuardedExecutor, WebEndpointResponse<Object>> action) {
    Map<String, GuardedExecutor> pools = byName();
    GuardedExecutor pool = pools.get(name);
    return pool != null
        ? action.apply(pool)
        : EndpointRequests.refuse(
            STATUS_NOT_FOUND,
            "There is no pool '%s'. The pools are %s.".formatted(name, pools.keySet()));
  }

  private Map<String, GuardedExecutor> byName() {
    Map<String, GuardedExecutor> pools = new TreeMap<>();
    group.pools().forEach(pool -> pools.put(pool.profile().name(), pool));
    return pools;
  }
}
