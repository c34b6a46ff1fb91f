/**
 * Thread pools that account for every task. Describe a pool with a {@link
 * io.github.executorguard.PoolProfile} and run it as a {@link
 * io.github.executorguard.GuardedExecutor}.
 */
@NullMarked
package io.github.executorguard;

import org.jspecify.annotations.NullMarked;
