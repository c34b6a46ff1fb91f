/** Finds how many tasks a pool with adaptive growth runs at once. */
@NullMarked
package io.github.executorguard.internal.limit;

import org.jspecify.annotations.NullMarked;
