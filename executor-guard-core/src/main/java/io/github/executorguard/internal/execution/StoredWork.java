package io.github.executorguard.internal.execution;

import io.github.executorguard.PoolReport;

/** Work that waits for a pool outside its queue, as durable calls do in their table. */
public interface StoredWork {
  /** Whether any of it is due. This may query a database. */
  boolean hasDueWork();

  /** Returns the pool's report, with this work taken into account. */
  PoolReport correct(PoolReport own);
}
