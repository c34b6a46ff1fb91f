/** Compares pools that find their own size with the best fixed size. */
@NullMarked
package io.github.executorguard.benchmarks.sizing;

import org.jspecify.annotations.NullMarked;
