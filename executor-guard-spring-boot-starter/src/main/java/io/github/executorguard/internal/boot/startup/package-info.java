/** Refuses a faulty set-up at start-up, and reports it through Boot. */
@NullMarked
package io.github.executorguard.internal.boot.startup;

import org.jspecify.annotations.NullMarked;
