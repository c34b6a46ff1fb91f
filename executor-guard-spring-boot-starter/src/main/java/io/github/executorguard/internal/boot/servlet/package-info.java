/** Gives a guarded method safe access to its caller's servlet request. */
@NullMarked
package io.github.executorguard.internal.boot.servlet;

import org.jspecify.annotations.NullMarked;
