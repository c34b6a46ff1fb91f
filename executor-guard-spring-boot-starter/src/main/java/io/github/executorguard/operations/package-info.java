/** Checks, reports on and changes running pools. */
@NullMarked
package io.github.executorguard.operations;

import org.jspecify.annotations.NullMarked;
