/** The soak: many tasks, much trouble, and the pools' promises checked throughout. */
@NullMarked
package io.github.executorguard.soak;

import org.jspecify.annotations.NullMarked;
