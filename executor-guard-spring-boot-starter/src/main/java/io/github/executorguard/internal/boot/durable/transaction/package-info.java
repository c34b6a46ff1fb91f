/** The caller's transaction, and each attempt's. */
@NullMarked
package io.github.executorguard.internal.boot.durable.transaction;

import org.jspecify.annotations.NullMarked;
