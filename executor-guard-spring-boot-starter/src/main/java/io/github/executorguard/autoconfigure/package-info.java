/** Turns the settings under {@code executor-guard} into pools. */
@NullMarked
package io.github.executorguard.autoconfigure;

import org.jspecify.annotations.NullMarked;
