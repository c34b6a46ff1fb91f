package io.github.executorguard.guarded;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/** Applies {@code @Guarded} to beans. */
@AutoConfiguration
@Import(GuardedRegistrar.class)
public final class GuardedAutoConfiguration {}
