/** The arithmetic of pool sizes, and the checks that apply it to an application's settings. */
@NullMarked
package io.github.executorguard.sizing;

import org.jspecify.annotations.NullMarked;
