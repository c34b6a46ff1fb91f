package io.github.executorguard.durable;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Keeps work in the database until it is done. */
@AutoConfiguration
public final class DurableAutoConfiguration {}
