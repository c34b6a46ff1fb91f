/** Presents a pool as the JDK's executor type. */
@NullMarked
package io.github.executorguard.internal.jdk;

import org.jspecify.annotations.NullMarked;
