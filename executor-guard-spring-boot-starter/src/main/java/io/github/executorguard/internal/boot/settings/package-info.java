/** Finds, binds and validates the settings under {@code executor-guard}. */
@NullMarked
package io.github.executorguard.internal.boot.settings;

import org.jspecify.annotations.NullMarked;
