package io.github.executorguard.operations;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Checks, reports on and changes running pools. */
@AutoConfiguration
public final class ExecutorGuardOperationsAutoConfiguration {}
