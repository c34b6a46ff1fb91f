package io.github.executorguard.guarded;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Applies {@code @Guarded} to beans. */
@AutoConfiguration
public final class GuardedAutoConfiguration {}
