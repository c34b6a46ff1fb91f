package io.github.executorguard.guarded;

import io.github.executorguard.internal.boot.guarded.GuardedRegistrar;
import io.github.executorguard.internal.boot.keys.TaskKeyVerifier;
import io.github.executorguard.internal.boot.scan.BeanScanner;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/** Applies {@code @Guarded} to beans, and checks each {@code @TaskKey}. */
@AutoConfiguration
@Import({GuardedRegistrar.class, BeanScanner.class, TaskKeyVerifier.class})
public final class GuardedAutoConfiguration {}
