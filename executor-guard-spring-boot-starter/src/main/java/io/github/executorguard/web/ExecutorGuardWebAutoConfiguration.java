package io.github.executorguard.web;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Fits pools to a servlet application. */
@AutoConfiguration
public final class ExecutorGuardWebAutoConfiguration {}
