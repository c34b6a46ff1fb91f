/** The library's log, and safe calls into the application's code. */
@NullMarked
package io.github.executorguard.internal.logging;

import org.jspecify.annotations.NullMarked;
