package io.github.executorguard.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Turns the settings under {@code executor-guard} into pools. */
@AutoConfiguration
public final class ExecutorGuardAutoConfiguration {}
