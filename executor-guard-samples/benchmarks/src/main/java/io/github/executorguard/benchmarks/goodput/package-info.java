/** How much work a pool answers in time when it is pressed. */
@NullMarked
package io.github.executorguard.benchmarks.goodput;

import org.jspecify.annotations.NullMarked;
