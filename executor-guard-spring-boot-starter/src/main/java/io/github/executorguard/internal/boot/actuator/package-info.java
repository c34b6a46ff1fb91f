/** The Actuator endpoint and the health indicator. */
@NullMarked
package io.github.executorguard.internal.boot.actuator;

import org.jspecify.annotations.NullMarked;
