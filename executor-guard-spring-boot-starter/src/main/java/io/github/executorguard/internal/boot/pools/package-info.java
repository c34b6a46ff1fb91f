/** Defines the pool beans and connects them to the application. */
@NullMarked
package io.github.executorguard.internal.boot.pools;

import org.jspecify.annotations.NullMarked;
