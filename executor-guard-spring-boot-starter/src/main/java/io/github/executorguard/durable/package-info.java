/** Keeps work in the database until it is done. */
@NullMarked
package io.github.executorguard.durable;

import org.jspecify.annotations.NullMarked;
