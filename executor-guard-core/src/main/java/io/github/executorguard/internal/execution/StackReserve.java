package io.github.executorguard.internal.execution;

/**
 * Makes a runaway recursion overflow the stack outside the pool's lock. A callback that submits its
 * dropped task again recurses for as long as the pool is full, and so does a task that submits
 * itself under caller-runs. An overflow under the lock could leave it held, and stop the pool for
 * good.
 */
final class StackReserve {
  /**
   * Deeper than one turn of such a recursion plus the deepest call under the lock, with room to
   * spare.
   */
  private static final int FRAMES = 400;

  private StackReserve() {}

  /** Throws {@link StackOverflowError} if the stack is nearly used up. */
  static void require() {
    var _ = descend(FRAMES);
  }

  private static int descend(int frames) {
    return frames == 0 ? 0 : descend(frames - 1) + 1;
  }
}
