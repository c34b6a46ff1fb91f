/** Wording that the library's packages share. Not for applications. */
@NullMarked
package io.github.executorguard.text;

import org.jspecify.annotations.NullMarked;
