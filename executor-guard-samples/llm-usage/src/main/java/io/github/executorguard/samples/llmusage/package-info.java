/** Records the tokens that each chat request used, off the request thread and on a small pool. */
@NullMarked
package io.github.executorguard.samples.llmusage;

import org.jspecify.annotations.NullMarked;
