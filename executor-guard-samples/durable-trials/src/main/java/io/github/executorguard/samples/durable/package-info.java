/** Crashes and measures durable and batched work on real databases. */
@NullMarked
package io.github.executorguard.samples.durable;

import org.jspecify.annotations.NullMarked;
