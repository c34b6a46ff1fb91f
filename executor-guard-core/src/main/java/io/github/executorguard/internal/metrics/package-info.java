/** A pool's Micrometer meters. */
@NullMarked
package io.github.executorguard.internal.metrics;

import org.jspecify.annotations.NullMarked;
