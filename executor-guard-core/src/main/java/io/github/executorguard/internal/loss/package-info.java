/** Tells futures, listeners and the log about lost tasks. */
@NullMarked
package io.github.executorguard.internal.loss;

import org.jspecify.annotations.NullMarked;
