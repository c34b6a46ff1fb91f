/** Checks, diagnosis and sizing advice, computed from numbers alone. */
@NullMarked
package io.github.executorguard.internal.diagnosis;

import org.jspecify.annotations.NullMarked;
