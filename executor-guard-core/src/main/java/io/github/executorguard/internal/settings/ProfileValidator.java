package io.github.executorguard.internal.settings;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolProfile.Workload;
import io.github.executorguard.internal.keys.KeyText;
import io.github.executorguard.internal.text.Text;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks that a {@link PoolProfile} is valid. It corrects nothing: a bad value throws. */
public final class ProfileValidator {
  /** Keeps every deadline well within the range that nanosecond arithmetic can compare. */
  private static final Duration MAX_DURATION = Duration.ofDays(36_500);

  /** Keeps the sums of weights, and the times divided by them, precise. */
  private static final double MAX_WEIGHT = 1_000_000;

  private static final Pattern METER_NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_.-]*");

  private final PoolProfile profile;

  public ProfileValidator(PoolProfile profile) {
    this.profile = profile;
  }

  public void check() {
    checkNames();
    checkSizes();
    checkDurations();
    checkPolicies();
    checkKeys();
    checkWorkload();
  }

  private void checkNames() {
    checkPrintable("name", profile.name());
    checkPrintable("thread-name-prefix", profile.threadNamePrefix());
    String counter = profile.droppedCounter();
    if (counter != null && !METER_NAME.matcher(counter).matches()) {
      throw invalid(
          "dropped-counter",
          counter,
          "is not a meter name",
          "Use letters, digits and dots, as in llm.usage.async.dropped");
    }
    if (counter != null && counter.startsWith("executor.guard.")) {
      throw invalid(
          "dropped-counter",
          counter,
          "is among the pool's own meter names",
          "Choose a name outside executor.guard");
    }
  }

  private void checkPrintable(String key, String text) {
    if (text.isBlank() || !text.equals(Text.oneLine(text))) {
      throw invalid(key, text, "is blank or has a control character", "Use printable text");
    }
  }

  private void checkSizes() {
    checkNotNegative("core-size", profile.coreSize());
    checkNotNegative("queue-capacity", profile.queueCapacity());
    checkThreadLimit("core-size", profile.coreSize());
    checkThreadLimit("max-size", profile.maxSize());
    if (profile.maxSize() < profile.coreSize()) {
      throw invalid(
          "max-size",
          profile.maxSize(),
          "is below core-size " + profile.coreSize(),
          "Raise max-size to at least " + profile.coreSize() + ", or lower core-size");
    }
    if (profile.maxSize() == 0) {
      throw invalid(
          "max-size",
          0,
          "leaves the pool without a thread",
          "Set max-size, which defaults to core-size, to at least 1");
    }
    Integer callers = profile.maxHeldCallers();
    if (callers != null) {
      checkNotNegative("max-held-callers", callers);
    }
  }

  private void checkThreadLimit(String key, int threads) {
    int limit = Bounds.threadLimit(profile.virtualThreads());
    if (threads > limit) {
      throw invalid(
          key,
          threads,
          "is over the limit of %s %s threads"
              .formatted(limit, profile.virtualThreads() ? "virtual" : "platform"),
          "Set " + key + " to " + limit + " or less");
    }
  }

  private void checkNotNegative(String key, int value) {
    if (value < 0) {
      throw invalid(key, value, "is negative", "Set " + key + " to 0 or more");
    }
  }

  private void checkDurations() {
    if (!profile.keepAlive().isZero()) {
      checkPositive("keep-alive", profile.keepAlive());
    } else if (profile.allowCoreThreadTimeout()) {
      throw invalid(
          "keep-alive",
          profile.keepAlive(),
          "would end every thread after each task, since allow-core-thread-timeout is true",
          "Set keep-alive above 0");
    }
    checkPositive("block-timeout", profile.blockTimeout());
    checkPositive("timeout", profile.timeout());
  }

  private void checkPositive(String key, @Nullable Duration value) {
    if (value != null && (value.isNegative() || value.isZero())) {
      throw invalid(key, value, "is not positive", "Set " + key + " to a duration such as 5s");
    }
    if (value != null && value.compareTo(MAX_DURATION) > 0) {
      throw invalid(key, value, "is over 100 years", "Set " + key + " to a shorter duration");
    }
  }

  private void checkPolicies() {
    if (profile.rejection() == Rejection.DROP_OLDEST && profile.queueCapacity() == 0) {
      throw invalid(
          "rejection",
          profile.rejection(),
          "has nothing to evict, since queue-capacity is 0",
          "Use rejection drop, or raise queue-capacity");
    }
    if (profile.queueOrder() == QueueOrder.ADAPTIVE && profile.timeout() == null) {
      throw invalid(
          "queue-order",
          profile.queueOrder(),
          "needs a timeout to work from",
          "Set timeout, or use queue-order fifo");
    }
  }

  private void checkKeys() {
    Integer perKey = profile.maxThreadsPerKey();
    if (perKey != null && !profile.fair()) {
      throw invalid("max-threads-per-key", perKey, "needs a fair pool", "Set fair to true");
    }
    if (perKey != null && (perKey < 1 || (perKey > 1 && profile.ordered()))) {
      throw invalid(
          "max-threads-per-key",
          perKey,
          perKey < 1 ? "is not positive" : "contradicts ordered, which gives a key one thread",
          "Set it to 1" + (profile.ordered() ? "" : " or more") + ", or remove it");
    }
    profile.weights().forEach(this::checkWeight);
    if (profile.fair() && profile.queueCapacity() < 2 && perKey == null && !profile.ordered()) {
      throw invalid(
          "queue-capacity",
          profile.queueCapacity(),
          "leaves a fair pool no place to keep for a quiet key",
          "Raise queue-capacity, or set max-threads-per-key below max-size");
    }
    if (profile.ordered() && profile.rejection() == Rejection.CALLER_RUNS) {
      throw invalid(
          "rejection",
          profile.rejection(),
          "would run a task ahead of its key's queue, and the pool is ordered",
          "Use rejection block");
    }
    if (profile.ordered() && profile.queueOrder() == QueueOrder.ADAPTIVE) {
      throw invalid(
          "queue-order",
          profile.queueOrder(),
          "would serve a key's newest task first, and the pool is ordered",
          "Use queue-order fifo");
    }
  }

  private void checkWeight(String key, double weight) {
    String setting = "weights." + Text.oneLine(key);
    if (!profile.fair()) {
      throw invalid(setting, weight, "needs a fair pool", "Set fair to true");
    }
    if (KeyText.lengthOf(key) > KeyText.MAX_LENGTH) {
      throw invalid(
          setting,
          weight,
          "names a key that no task can have",
          "Use up to " + KeyText.MAX_LENGTH + " characters");
    }
    if (!(weight >= 1 / MAX_WEIGHT && weight <= MAX_WEIGHT)) {
      throw invalid(setting, weight, "is out of range", "Set it between 0.000001 and 1000000");
    }
  }

  private void checkWorkload() {
    Workload workload = profile.workload();
    Double rate = workload.rate();
    if (rate != null && !(rate > 0 && Double.isFinite(rate))) {
      throw invalid(
          "workload.rate", rate, "is not a positive number", "Give the tasks expected a second");
    }
    Duration latency = workload.latency();
    Duration compute = workload.computeTime();
    checkPositive("workload.latency", latency);
    checkPositive("workload.p95-latency", workload.p95Latency());
    checkPositive("workload.compute-time", compute);
    if (latency != null && compute != null && compute.compareTo(latency) > 0) {
      throw invalid(
          "workload.compute-time",
          compute,
          "is longer than workload.latency " + Text.of(latency),
          "Give the part of the latency that is spent on a processor");
    }
  }

  private InvalidSettingException invalid(String key, Object value, String problem, String fix) {
    return new InvalidSettingException(profile.name(), key, value, problem, fix);
  }
}
