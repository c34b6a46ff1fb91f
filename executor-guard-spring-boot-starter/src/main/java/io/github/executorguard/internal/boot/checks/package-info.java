/** Runs the checks on the application's pools. */
@NullMarked
package io.github.executorguard.internal.boot.checks;

import org.jspecify.annotations.NullMarked;
