/** Counters, and statistics of the last minute. */
@NullMarked
package io.github.executorguard.internal.stats;

import org.jspecify.annotations.NullMarked;
