package io.github.executorguard;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.executorguard.internal.settings.InvalidSettingException;
import io.github.executorguard.internal.settings.ProfileValidator;
import io.github.executorguard.internal.text.Text;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The named, validated settings of one pool. Immutable, and the only home of their defaults. Each
 * setting is described on the {@link Builder} method of the same name.
 *
 * <pre>{@code
 * PoolProfile profile =
 *     PoolProfile.builder("usageExecutor").coreSize(2).maxSize(5).rejection(Rejection.DROP).build();
 * }</pre>
 */
public final class PoolProfile {

  /** When threads above the core size start. */
  public enum Growth {
    /** The JDK's order: core threads, then the queue, then threads up to the maximum. */
    QUEUE_FIRST,
    /** Core threads, then threads up to the maximum, then the queue. */
    THREADS_FIRST,
    /**
     * The pool finds how many tasks to run at once, from the core size to the maximum: the fewest
     * that complete the most work. The other accepted tasks wait.
     */
    ADAPTIVE
  }

  /** What a full pool does with one more task. */
  public enum Rejection {
    /** The submitting call throws {@link PoolRejectedException}. */
    ABORT,
    /** The submitting call returns, and the task's future has already failed. */
    DROP,
    /** The task takes the place of the one that has waited longest, whose future fails. */
    DROP_OLDEST,
    /** The caller runs the task. A caller in a transaction waits while another thread runs it. */
    CALLER_RUNS,
    /** The caller waits for room, and is rejected after the block timeout. */
    BLOCK
  }

  /** Which waiting task runs next. */
  public enum QueueOrder {
    /** The oldest. */
    FIFO,
    /** The oldest until the queue stands, then the newest; sheds what cannot finish in time. */
    ADAPTIVE
  }

  /**
   * The load that a pool is expected to carry. Any part may be absent.
   *
   * @param rate tasks a second
   * @param latency the mean time that a task runs
   * @param p95Latency the 95th percentile of that time
   * @param computeTime the part of the mean that is spent on a processor
   */
  public record Workload(
      @Nullable Double rate,
      @Nullable Duration latency,
      @Nullable Duration p95Latency,
      @Nullable Duration computeTime) {}

  private final String name;
  private final int coreSize;
  private final int maxSize;
  private final int queueCapacity;
  private final Growth growth;
  private final Duration keepAlive;
  private final boolean allowCoreThreadTimeout;
  private final boolean prestart;
  private final boolean virtualThreads;
  private final String threadNamePrefix;
  private final Rejection rejection;
  private final Duration blockTimeout;
  private final @Nullable Integer maxHeldCallers;
  private final @Nullable String droppedCounter;
  private final @Nullable Duration timeout;
  private final boolean interruptOnTimeout;
  private final QueueOrder queueOrder;
  private final boolean fair;
  private final Map<String, Double> weights;
  private final @Nullable Integer maxThreadsPerKey;
  private final boolean ordered;
  private final boolean propagateContext;
  private final boolean usesDatasource;
  private final Workload workload;

  private PoolProfile(Builder builder, int coreSize) {
    this.name = builder.name;
    this.coreSize = coreSize;
    this.maxSize = requireNonNullElse(builder.maxSize, coreSize);
    this.queueCapacity = builder.queueCapacity;
    this.growth = builder.growth;
    this.keepAlive = builder.keepAlive;
    this.allowCoreThreadTimeout = builder.allowCoreThreadTimeout;
    this.prestart = builder.prestart;
    this.virtualThreads = builder.virtualThreads;
    this.threadNamePrefix = requireNonNullElse(builder.threadNamePrefix, name + "-");
    this.rejection = builder.rejection;
    this.blockTimeout = builder.blockTimeout;
    this.maxHeldCallers = builder.maxHeldCallers;
    this.droppedCounter = builder.droppedCounter;
    this.timeout = builder.timeout;
    this.interruptOnTimeout = builder.interruptOnTimeout;
    this.queueOrder = builder.queueOrder;
    this.fair = builder.fair;
    this.weights = builder.weights;
    this.maxThreadsPerKey = builder.maxThreadsPerKey;
    this.ordered = builder.ordered;
    this.propagateContext = builder.propagateContext;
    this.usesDatasource = builder.usesDatasource;
    this.workload = builder.workload;
  }

  /**
   * Starts the settings of the pool with this name, which tags its meters and names its threads.
   */
  public static Builder builder(String name) {
    return new Builder(name);
  }

  /** Returns a builder that holds every value of this profile, defaulted ones included. */
  public Builder toBuilder() {
    return builder(name)
        .coreSize(coreSize)
        .maxSize(maxSize)
        .queueCapacity(queueCapacity)
        .growth(growth)
        .keepAlive(keepAlive)
        .allowCoreThreadTimeout(allowCoreThreadTimeout)
        .prestart(prestart)
        .virtualThreads(virtualThreads)
        .threadNamePrefix(threadNamePrefix)
        .rejection(rejection)
        .blockTimeout(blockTimeout)
        .maxHeldCallers(maxHeldCallers)
        .droppedCounter(droppedCounter)
        .timeout(timeout)
        .interruptOnTimeout(interruptOnTimeout)
        .queueOrder(queueOrder)
        .fair(fair)
        .weights(weights)
        .maxThreadsPerKey(maxThreadsPerKey)
        .ordered(ordered)
        .propagateContext(propagateContext)
        .usesDatasource(usesDatasource)
        .workload(workload);
  }

  public String name() {
    return name;
  }

  public int coreSize() {
    return coreSize;
  }

  public int maxSize() {
    return maxSize;
  }

  public int queueCapacity() {
    return queueCapacity;
  }

  public Growth growth() {
    return growth;
  }

  public Duration keepAlive() {
    return keepAlive;
  }

  public boolean allowCoreThreadTimeout() {
    return allowCoreThreadTimeout;
  }

  public boolean prestart() {
    return prestart;
  }

  public boolean virtualThreads() {
    return virtualThreads;
  }

  public String threadNamePrefix() {
    return threadNamePrefix;
  }

  public Rejection rejection() {
    return rejection;
  }

  public Duration blockTimeout() {
    return blockTimeout;
  }

  public @Nullable Integer maxHeldCallers() {
    return maxHeldCallers;
  }

  public @Nullable String droppedCounter() {
    return droppedCounter;
  }

  public @Nullable Duration timeout() {
    return timeout;
  }

  public boolean interruptOnTimeout() {
    return interruptOnTimeout;
  }

  public QueueOrder queueOrder() {
    return queueOrder;
  }

  public boolean fair() {
    return fair;
  }

  public Map<String, Double> weights() {
    return weights;
  }

  public @Nullable Integer maxThreadsPerKey() {
    return maxThreadsPerKey;
  }

  public boolean ordered() {
    return ordered;
  }

  public boolean propagateContext() {
    return propagateContext;
  }

  public boolean usesDatasource() {
    return usesDatasource;
  }

  public Workload workload() {
    return workload;
  }

  /** Returns every setting under its dashed key, in the manual's order; unset ones are "none". */
  public Map<String, String> settings() {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    values.put("core-size", coreSize);
    values.put("max-size", maxSize);
    values.put("queue-capacity", queueCapacity);
    values.put("growth", growth);
    values.put("keep-alive", keepAlive);
    values.put("allow-core-thread-timeout", allowCoreThreadTimeout);
    values.put("prestart", prestart);
    values.put("virtual-threads", virtualThreads);
    values.put("thread-name-prefix", threadNamePrefix);
    values.put("rejection", rejection);
    values.put("block-timeout", blockTimeout);
    values.put("max-held-callers", maxHeldCallers);
    values.put("dropped-counter", droppedCounter);
    values.put("timeout", timeout);
    values.put("interrupt-on-timeout", interruptOnTimeout);
    values.put("queue-order", queueOrder);
    values.put("fair", fair);
    values.put("weights", weights.isEmpty() ? null : new TreeMap<>(weights));
    values.put("max-threads-per-key", maxThreadsPerKey);
    values.put("ordered", ordered);
    values.put("propagate-context", propagateContext);
    values.put("uses-datasource", usesDatasource);
    values.put("workload.rate", workload.rate());
    values.put("workload.latency", workload.latency());
    values.put("workload.p95-latency", workload.p95Latency());
    values.put("workload.compute-time", workload.computeTime());
    Map<String, String> settings = new LinkedHashMap<>();
    values.forEach((key, value) -> settings.put(key, value == null ? "none" : Text.of(value)));
    return settings;
  }

  @Override
  public String toString() {
    return name + settings();
  }

  /** Collects settings and validates them together. Not thread-safe. */
  public static final class Builder {
    private final String name;
    private @Nullable Integer coreSize;
    private @Nullable Integer maxSize;
    private int queueCapacity = 100;
    private Growth growth = Growth.QUEUE_FIRST;
    private Duration keepAlive = Duration.ofSeconds(60);
    private boolean allowCoreThreadTimeout;
    private boolean prestart;
    private boolean virtualThreads;
    private @Nullable String threadNamePrefix;
    private Rejection rejection = Rejection.ABORT;
    private Duration blockTimeout = Duration.ofSeconds(5);
    private @Nullable Integer maxHeldCallers;
    private @Nullable String droppedCounter;
    private @Nullable Duration timeout;
    private boolean interruptOnTimeout = true;
    private QueueOrder queueOrder = QueueOrder.FIFO;
    private boolean fair;
    private Map<String, Double> weights = Map.of();
    private @Nullable Integer maxThreadsPerKey;
    private boolean ordered;
    private boolean propagateContext;
    private boolean usesDatasource;
    private Workload workload = new Workload(null, null, null, null);

    private Builder(String name) {
      this.name = requireNonNull(name, "name");
    }

    /**
     * Sets the number of threads that the pool keeps. Required; 0 is allowed when the maximum is at
     * least 1.
     */
    @CanIgnoreReturnValue
    public Builder coreSize(int coreSize) {
      this.coreSize = coreSize;
      return this;
    }

    /** Sets the most threads that the pool may have. The default is the core size. */
    @CanIgnoreReturnValue
    public Builder maxSize(int maxSize) {
      this.maxSize = maxSize;
      return this;
    }

    /** Sets how many tasks may wait for a thread; 0 is a direct hand-off. The default is 100. */
    @CanIgnoreReturnValue
    public Builder queueCapacity(int queueCapacity) {
      this.queueCapacity = queueCapacity;
      return this;
    }

    /** Sets when threads above the core size start. The default is {@link Growth#QUEUE_FIRST}. */
    @CanIgnoreReturnValue
    public Builder growth(Growth growth) {
      this.growth = requireNonNull(growth, "growth");
      return this;
    }

    /**
     * Sets how long a thread above the core size stays idle before it leaves. The default is 60 s.
     */
    @CanIgnoreReturnValue
    public Builder keepAlive(Duration keepAlive) {
      this.keepAlive = requireNonNull(keepAlive, "keepAlive");
      return this;
    }

    /** Sets whether idle core threads leave too. The default is false. */
    @CanIgnoreReturnValue
    public Builder allowCoreThreadTimeout(boolean allowCoreThreadTimeout) {
      this.allowCoreThreadTimeout = allowCoreThreadTimeout;
      return this;
    }

    /** Sets whether the core threads start when the pool is initialised. The default is false. */
    @CanIgnoreReturnValue
    public Builder prestart(boolean prestart) {
      this.prestart = prestart;
      return this;
    }

    /** Sets whether workers are virtual threads. The default is false. */
    @CanIgnoreReturnValue
    public Builder virtualThreads(boolean virtualThreads) {
      this.virtualThreads = virtualThreads;
      return this;
    }

    /** Sets what thread names begin with. The default is the pool's name and a dash. */
    @CanIgnoreReturnValue
    public Builder threadNamePrefix(String threadNamePrefix) {
      this.threadNamePrefix = requireNonNull(threadNamePrefix, "threadNamePrefix");
      return this;
    }

    /** Sets what a full pool does with one more task. The default is {@link Rejection#ABORT}. */
    @CanIgnoreReturnValue
    public Builder rejection(Rejection rejection) {
      this.rejection = requireNonNull(rejection, "rejection");
      return this;
    }

    /** Sets how long a blocked caller waits for room before it is rejected. The default is 5 s. */
    @CanIgnoreReturnValue
    public Builder blockTimeout(Duration blockTimeout) {
      this.blockTimeout = requireNonNull(blockTimeout, "blockTimeout");
      return this;
    }

    /**
     * Sets how many caller threads the pool may hold at once. By default its {@link PoolGroup}
     * decides.
     */
    @CanIgnoreReturnValue
    public Builder maxHeldCallers(@Nullable Integer maxHeldCallers) {
      this.maxHeldCallers = maxHeldCallers;
      return this;
    }

    /**
     * Sets the name of one more counter of the tasks that were refused or never started. The
     * default is none.
     */
    @CanIgnoreReturnValue
    public Builder droppedCounter(@Nullable String droppedCounter) {
      this.droppedCounter = droppedCounter;
      return this;
    }

    /**
     * Sets how long a task may take from its submission, queue wait included. The default is no
     * limit.
     */
    @CanIgnoreReturnValue
    public Builder timeout(@Nullable Duration timeout) {
      this.timeout = timeout;
      return this;
    }

    /** Sets whether a worker is interrupted when its task times out. The default is true. */
    @CanIgnoreReturnValue
    public Builder interruptOnTimeout(boolean interruptOnTimeout) {
      this.interruptOnTimeout = interruptOnTimeout;
      return this;
    }

    /** Sets which waiting task runs next. The default is {@link QueueOrder#FIFO}. */
    @CanIgnoreReturnValue
    public Builder queueOrder(QueueOrder queueOrder) {
      this.queueOrder = requireNonNull(queueOrder, "queueOrder");
      return this;
    }

    /** Sets whether keys share thread time and queue room. The default is false. */
    @CanIgnoreReturnValue
    public Builder fair(boolean fair) {
      this.fair = fair;
      return this;
    }

    /** Sets the shares of keys in a fair pool, relative to each other. Any other key has 1. */
    @CanIgnoreReturnValue
    public Builder weights(Map<String, Double> weights) {
      this.weights = Map.copyOf(weights);
      return this;
    }

    /** Sets one key's share, or with null restores 1. Other keys keep theirs. */
    @CanIgnoreReturnValue
    public Builder weight(String key, @Nullable Double weight) {
      Map<String, Double> changed = new HashMap<>(weights);
      changed.compute(key, (_, old) -> weight);
      return weights(changed);
    }

    /**
     * Sets the most threads that one key of a fair pool may hold at once. The default is no limit.
     */
    @CanIgnoreReturnValue
    public Builder maxThreadsPerKey(@Nullable Integer maxThreadsPerKey) {
      this.maxThreadsPerKey = maxThreadsPerKey;
      return this;
    }

    /**
     * Sets whether a key's tasks run one at a time, in the order of submission. The default is
     * false.
     */
    @CanIgnoreReturnValue
    public Builder ordered(boolean ordered) {
      this.ordered = ordered;
      return this;
    }

    /**
     * Sets whether tasks run with their submitter's MDC, trace and security context. The default is
     * false.
     */
    @CanIgnoreReturnValue
    public Builder propagateContext(boolean propagateContext) {
      this.propagateContext = propagateContext;
      return this;
    }

    /**
     * Sets whether the checks count the pool's threads against the connection pool. The default is
     * false.
     */
    @CanIgnoreReturnValue
    public Builder usesDatasource(boolean usesDatasource) {
      this.usesDatasource = usesDatasource;
      return this;
    }

    /**
     * Sets the load that the pool is expected to carry, for the checks. By default nothing is
     * declared.
     */
    @CanIgnoreReturnValue
    public Builder workload(Workload workload) {
      this.workload = requireNonNull(workload, "workload");
      return this;
    }

    /**
     * Returns the profile.
     *
     * @throws IllegalArgumentException if a setting is missing, out of range or contradicts another
     */
    public PoolProfile build() {
      if (coreSize == null) {
        throw new InvalidSettingException(
            name,
            "core-size",
            null,
            "is required",
            "Set core-size to the number of threads to keep");
      }
      PoolProfile profile = new PoolProfile(this, coreSize);
      new ProfileValidator(profile).check();
      return profile;
    }
  }
}
