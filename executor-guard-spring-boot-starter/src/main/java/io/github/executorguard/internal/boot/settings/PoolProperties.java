package io.github.executorguard.internal.boot.settings;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolProfile.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The keys of a pool or a profile, each null unless it was set. The configuration metadata points
 * IDEs at this type, from which they complete the keys under a pool's name.
 */
public record PoolProperties(
    @Nullable String profile,
    @Nullable Integer coreSize,
    @Nullable Integer maxSize,
    @Nullable Integer queueCapacity,
    @Nullable Growth growth,
    @Nullable Duration keepAlive,
    @Nullable Boolean allowCoreThreadTimeout,
    @Nullable Boolean prestart,
    @Nullable Boolean virtualThreads,
    @Nullable String threadNamePrefix,
    @Nullable Rejection rejection,
    @Nullable Duration blockTimeout,
    @Nullable Integer maxHeldCallers,
    @Nullable String droppedCounter,
    @Nullable Duration timeout,
    @Nullable Boolean interruptOnTimeout,
    @Nullable QueueOrder queueOrder,
    @Nullable Boolean fair,
    @Nullable Map<String, Double> weights,
    @Nullable Integer maxThreadsPerKey,
    @Nullable Boolean ordered,
    @Nullable Boolean propagateContext,
    @Nullable Boolean usesDatasource,
    @DefaultValue Workload workload,
    @Nullable String durableTable) {

  static final List<String> KEYS = List.copyOf(Section.keysOf(PoolProperties.class).keySet());

  /** A profile cannot name another. */
  static final List<String> PROFILE_KEYS =
      KEYS.stream().filter(key -> !key.equals("profile")).toList();

  /** Validates the keys together. Those that were not set keep the profile's own defaults. */
  PoolProfile toProfile(String name) {
    PoolProfile.Builder builder = PoolProfile.builder(name).workload(workload);
    ifSet(coreSize, builder::coreSize);
    ifSet(maxSize, builder::maxSize);
    ifSet(queueCapacity, builder::queueCapacity);
    ifSet(growth, builder::growth);
    ifSet(keepAlive, builder::keepAlive);
    ifSet(allowCoreThreadTimeout, builder::allowCoreThreadTimeout);
    ifSet(prestart, builder::prestart);
    ifSet(virtualThreads, builder::virtualThreads);
    ifSet(threadNamePrefix, builder::threadNamePrefix);
    ifSet(rejection, builder::rejection);
    ifSet(blockTimeout, builder::blockTimeout);
    ifSet(maxHeldCallers, builder::maxHeldCallers);
    ifSet(droppedCounter, builder::droppedCounter);
    ifSet(timeout, builder::timeout);
    ifSet(interruptOnTimeout, builder::interruptOnTimeout);
    ifSet(queueOrder, builder::queueOrder);
    ifSet(fair, builder::fair);
    ifSet(weights, builder::weights);
    ifSet(maxThreadsPerKey, builder::maxThreadsPerKey);
    ifSet(ordered, builder::ordered);
    ifSet(propagateContext, builder::propagateContext);
    ifSet(usesDatasource, builder::usesDatasource);
    return builder.build();
  }

  private static <T> void ifSet(@Nullable T value, Consumer<T> setter) {
    if (value != null) {
      setter.accept(value);
    }
  }
}
