/** Validates a pool's settings, and derives its bounds from them. */
@NullMarked
package io.github.executorguard.internal.settings;

import org.jspecify.annotations.NullMarked;
