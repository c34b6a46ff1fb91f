/** Checks the application's uses of {@code @TaskKey} at the start. */
@NullMarked
package io.github.executorguard.internal.boot.keys;

import org.jspecify.annotations.NullMarked;
