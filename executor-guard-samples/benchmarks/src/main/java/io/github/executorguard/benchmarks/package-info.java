/** The command that runs the benchmarks. */
@NullMarked
package io.github.executorguard.benchmarks;

import org.jspecify.annotations.NullMarked;
