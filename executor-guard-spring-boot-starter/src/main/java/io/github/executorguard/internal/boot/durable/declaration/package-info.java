/** Reads and checks {@code @Durable} methods. */
@NullMarked
package io.github.executorguard.internal.boot.durable.declaration;

import org.jspecify.annotations.NullMarked;
