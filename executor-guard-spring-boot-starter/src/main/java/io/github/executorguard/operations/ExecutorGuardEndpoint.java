package io.github.executorguard.operations;

import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_NOT_FOUND;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.sizing.Finding;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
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

  record Pools(Map<String, PoolDescriptor> pools) implements OperationResponseBody {}

  private final PoolGroup group;
  private final Inspector inspector;
  private final LiveChanges changes;
  private final DeadWorkOperations deadWork;

  ExecutorGuardEndpoint(
      PoolGroup group, Inspector inspector, LiveChanges changes, DeadWorkOperations deadWork) {
    this.group = group;
    this.inspector = inspector;
    this.changes = changes;
    this.deadWork = deadWork;
  }

  @ReadOperation
  public Pools pools() {
    List<Finding> findings = inspector.findings();
    Map<String, PoolDescriptor> pools = new TreeMap<>();
    byName().forEach((name, pool) -> pools.put(name, PoolDescriptor.of(pool, findings)));
    return new Pools(pools);
  }

  @ReadOperation
  public WebEndpointResponse<Object> pool(@Selector String pool) {
    return withPool(pool, this::describe);
  }

  /** The fields are text, so that a malformed one is refused here, by name. */
  @WriteOperation
  public WebEndpointResponse<Object> change(
      @Selector String pool,
      @Nullable String coreSize,
      @Nullable String maxSize,
      @Nullable String queueCapacity,
      @Nullable String timeout) {
    Consumer<PoolProfile.Builder> change =
        settings -> {
          if (coreSize == null && maxSize == null && queueCapacity == null && timeout == null) {
            throw new IllegalArgumentException(
                "Nothing to change. Give one or more of coreSize, maxSize, queueCapacity, timeout.");
          }
          if (coreSize != null) {
            settings.coreSize(Requests.whole("coreSize", coreSize));
          }
          if (maxSize != null) {
            settings.maxSize(Requests.whole("maxSize", maxSize));
          }
          if (queueCapacity != null) {
            settings.queueCapacity(Requests.whole("queueCapacity", queueCapacity));
          }
          if (timeout != null) {
            settings.timeout(timeout.equals("none") ? null : Requests.timeout(timeout));
          }
        };
    return withPool(
        pool,
        found ->
            Requests.refusingBadInput(
                () -> {
                  changes.apply(Map.of(found, change));
                  return describe(found);
                }));
  }

  @ReadOperation
  public WebEndpointResponse<Object> listDead(
      @Selector String pool, @Selector String section, @Nullable String limit) {
    return deadWork.list(pool, section, limit);
  }

  @WriteOperation
  public WebEndpointResponse<Object> retryAllDead(@Selector String pool, @Selector String section) {
    return deadWork.retryAll(pool, section);
  }

  @WriteOperation
  public WebEndpointResponse<Object> retryDead(
      @Selector String pool, @Selector String section, @Selector String id) {
    return deadWork.retry(pool, section, id);
  }

  private WebEndpointResponse<Object> describe(GuardedExecutor pool) {
    return new WebEndpointResponse<>(PoolDescriptor.of(pool, inspector.findings()));
  }

  private WebEndpointResponse<Object> withPool(
      String name, Function<GuardedExecutor, WebEndpointResponse<Object>> action) {
    Map<String, GuardedExecutor> pools = byName();
    GuardedExecutor pool = pools.get(name);
    return pool != null
        ? action.apply(pool)
        : Requests.refuse(
            STATUS_NOT_FOUND,
            "There is no pool '%s'. The pools are %s.".formatted(name, pools.keySet()));
  }

  private Map<String, GuardedExecutor> byName() {
    Map<String, GuardedExecutor> pools = new TreeMap<>();
    group.pools().forEach(pool -> pools.put(pool.profile().name(), pool));
    return pools;
  }
}
