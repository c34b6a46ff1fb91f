/** What a pool adds to each task, in time and memory. */
@NullMarked
package io.github.executorguard.benchmarks.cost;

import org.jspecify.annotations.NullMarked;
