/** Evaluates and checks the expressions that give tasks their keys. */
@NullMarked
package io.github.executorguard.internal.keys;

import org.jspecify.annotations.NullMarked;
