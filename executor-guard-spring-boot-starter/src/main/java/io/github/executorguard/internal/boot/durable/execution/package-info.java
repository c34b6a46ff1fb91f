/** Runs stored calls, with db-scheduler, on their pool. */
@NullMarked
package io.github.executorguard.internal.boot.durable.execution;

import org.jspecify.annotations.NullMarked;
