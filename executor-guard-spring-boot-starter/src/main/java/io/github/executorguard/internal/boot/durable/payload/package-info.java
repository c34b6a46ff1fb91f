/** The stored form of a call: its argument, and its caller's trace and MDC. */
@NullMarked
package io.github.executorguard.internal.boot.durable.payload;

import org.jspecify.annotations.NullMarked;
