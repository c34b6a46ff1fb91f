package io.github.executorguard.autoconfigure;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolProfile.Workload;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;

/**
 * The keys of a pool or a profile, each null unless it was set. The configuration metadata points
 * IDEs at this type, from which they complete the keys under a pool's name.
 */
record PoolProperties(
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
    @Nullable Boolean propagateContext,
    @Nullable Boolean usesDatasource,
    Workload workload,
    @Nullable String durableTable) {

  static final List<String> KEYS = keysOf(PoolProperties.class, "");

  private static List<String> keysOf(Class<?> type, String prefix) {
    List<String> keys = new ArrayList<>();
    for (RecordComponent part : type.getRecordComponents()) {
      String key = prefix + Spelling.dashed(part.getName());
      keys.addAll(part.getType().isRecord() ? keysOf(part.getType(), key + ".") : List.of(key));
    }
    return List.copyOf(keys);
  }

  static PoolProperties of(Section section) {
    return read(PoolProperties.class, "", section);
  }

  private static <T> T read(Class<T> type, String prefix, Section section) {
    List<@Nullable Object> values = new ArrayList<>();
    for (RecordComponent part : type.getRecordComponents()) {
      String key = prefix + Spelling.dashed(part.getName());
      Class<?> kind = part.getType();
      values.add(kind.isRecord() ? read(kind, key + ".", section) : section.get(key, kind));
    }
    return BeanUtils.instantiateClass(BeanUtils.getResolvableConstructor(type), values.toArray());
  }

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
