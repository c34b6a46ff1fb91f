/** What a run is asked to measure, and how its figures are shown. */
@NullMarked
package io.github.executorguard.benchmarks.report;

import org.jspecify.annotations.NullMarked;
