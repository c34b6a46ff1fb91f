/** Submits tasks, and runs them on threads. */
@NullMarked
package io.github.executorguard.internal.execution;

import org.jspecify.annotations.NullMarked;
