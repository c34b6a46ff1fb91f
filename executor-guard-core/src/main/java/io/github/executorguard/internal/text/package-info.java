/** Formats values for messages, logs and meter tags. */
@NullMarked
package io.github.executorguard.internal.text;

import org.jspecify.annotations.NullMarked;
