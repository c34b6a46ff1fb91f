package io.github.executorguard.durable;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/** Keeps the calls of {@link Durable} methods in the database until they are done. */
@AutoConfiguration
@Import(DurableConfiguration.class)
public final class DurableAutoConfiguration {}
