/** The beans that intercept durable calls, and start and stop their pools. */
@NullMarked
package io.github.executorguard.internal.boot.durable.wiring;

import org.jspecify.annotations.NullMarked;
