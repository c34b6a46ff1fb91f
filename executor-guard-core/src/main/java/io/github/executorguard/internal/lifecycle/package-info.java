/** Closes pools. */
@NullMarked
package io.github.executorguard.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
