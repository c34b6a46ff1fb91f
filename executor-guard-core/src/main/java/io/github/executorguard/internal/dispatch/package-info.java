/** A pool's state machine: admission, the queue, workers and outcomes. Starts no thread. */
@NullMarked
package io.github.executorguard.internal.dispatch;

import org.jspecify.annotations.NullMarked;
