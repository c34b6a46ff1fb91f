/** Finds the annotations that name a pool, and the pools that they name. */
@NullMarked
package io.github.executorguard.internal.boot.scan;

import org.jspecify.annotations.NullMarked;
