/** Changes the settings of running pools. */
@NullMarked
package io.github.executorguard.internal.boot.refresh;

import org.jspecify.annotations.NullMarked;
