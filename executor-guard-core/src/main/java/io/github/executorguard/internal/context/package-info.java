/** Reads, carries and clears what libraries keep on a thread. */
@NullMarked
package io.github.executorguard.internal.context;

import org.jspecify.annotations.NullMarked;
