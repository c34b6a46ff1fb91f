/** Fits pools to a servlet application. */
@NullMarked
package io.github.executorguard.web;

import org.jspecify.annotations.NullMarked;
