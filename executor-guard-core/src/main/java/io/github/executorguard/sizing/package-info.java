/** The formulas of pool sizing, which depend on nothing else in the library. */
@NullMarked
package io.github.executorguard.sizing;

import org.jspecify.annotations.NullMarked;
