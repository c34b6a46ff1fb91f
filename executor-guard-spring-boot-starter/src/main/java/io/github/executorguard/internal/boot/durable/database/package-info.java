/** The database's dialect, the tables, and the statements on them. */
@NullMarked
package io.github.executorguard.internal.boot.durable.database;

import org.jspecify.annotations.NullMarked;
