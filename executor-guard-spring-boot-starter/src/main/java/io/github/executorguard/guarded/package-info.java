/** Applies {@code @Guarded} to beans. */
@NullMarked
package io.github.executorguard.guarded;

import org.jspecify.annotations.NullMarked;
