/** Turns a pool's errors into HTTP responses, and reads the server's thread count. */
@NullMarked
package io.github.executorguard.internal.boot.web;

import org.jspecify.annotations.NullMarked;
