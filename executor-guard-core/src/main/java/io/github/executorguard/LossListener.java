package io.github.executorguard;

/**
 * Sees each task that a pool rejects, drops or abandons, after the loss is counted. It is called on
 * a submitter's thread or on a thread of the pool's, possibly several at once, and never under a
 * lock. What it throws is logged and changes nothing.
 */
@FunctionalInterface
public interface LossListener {
  void onLoss(LostTask lost);
}
