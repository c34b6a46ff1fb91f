/** Creates threads, and runs a pool's timer and helper threads. */
@NullMarked
package io.github.executorguard.internal.threads;

import org.jspecify.annotations.NullMarked;
