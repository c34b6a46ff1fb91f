/** Reads the size of connection pools. */
@NullMarked
package io.github.executorguard.internal.boot.jdbc;

import org.jspecify.annotations.NullMarked;
