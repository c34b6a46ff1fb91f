/** Shows a slow API beside a fast one, on four kinds of pool. */
@NullMarked
package io.github.executorguard.samples.slowapi;

import org.jspecify.annotations.NullMarked;
