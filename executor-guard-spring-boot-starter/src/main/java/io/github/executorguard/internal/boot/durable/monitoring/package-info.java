/** A durable pool's meters and diagnosis. */
@NullMarked
package io.github.executorguard.internal.boot.durable.monitoring;

import org.jspecify.annotations.NullMarked;
