package io.github.executorguard;

import org.jspecify.annotations.Nullable;

/**
 * The sizes that would have carried a pool's last minute, refused tasks included.
 *
 * @param sizes never below those in force, since a minute says nothing of the day's peak; null if
 *     there is too little data, or if sizes are not the trouble
 * @param summary the arithmetic, or why there are no sizes
 */
public record Recommendation(@Nullable Sizes sizes, String summary) {

  /** Values for the settings of the same names. */
  public record Sizes(int coreSize, int maxSize, int queueCapacity) {}
}
