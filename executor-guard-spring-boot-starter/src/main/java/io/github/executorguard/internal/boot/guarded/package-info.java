/** Intercepts {@code @Guarded} methods and runs them on their pool. */
@NullMarked
package io.github.executorguard.internal.boot.guarded;

import org.jspecify.annotations.NullMarked;
