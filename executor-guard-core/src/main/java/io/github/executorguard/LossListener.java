package io.github.executorguard;

/**
 * Sees each task that a pool rejects, drops or abandons, after the loss is counted. A pool calls
 * its listeners on one thread of their own, so a slow one holds up nothing else. If they fall too
 * far behind, losses are skipped and counted. What a listener throws is logged.
 */
@FunctionalInterface
public interface LossListener {
  void onLoss(LostTask lost);
}
