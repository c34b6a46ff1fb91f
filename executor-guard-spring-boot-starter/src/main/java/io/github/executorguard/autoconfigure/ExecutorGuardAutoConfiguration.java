package io.github.executorguard.autoconfigure;

import io.github.executorguard.internal.boot.pools.PoolConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.annotation.Import;

/** Turns the settings under {@code executor-guard} into pools. */
@AutoConfiguration(before = TaskExecutionAutoConfiguration.class)
@Import(PoolConfiguration.class)
public final class ExecutorGuardAutoConfiguration {}
