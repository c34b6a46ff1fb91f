package io.github.executorguard.internal.dispatch;

import java.util.ArrayList;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A binary heap of keys, in which each key knows its place, so that any one can be moved or removed
 * in logarithmic time. Only a change of its capacity needs memory. Not thread-safe.
 */
final class KeyHeap {
  private final int id;
  private final Comparator<KeyState> order;
  private ArrayList<KeyState> keys = new ArrayList<>();

  /** The id chooses which of a key's places is the one in this heap. */
  KeyHeap(int id, Comparator<KeyState> order) {
    this.id = id;
    this.order = order;
  }

  void ensureCapacity(int capacity) {
    keys.ensureCapacity(capacity);
  }

  void shrinkTo(int capacity) {
    ArrayList<KeyState> smaller = new ArrayList<>(capacity);
    smaller.addAll(keys);
    keys = smaller;
  }

  int size() {
    return keys.size();
  }

  @Nullable KeyState first() {
    return keys.isEmpty() ? null : keys.getFirst();
  }

  boolean contains(KeyState key) {
    return key.heapIndexes[id] >= 0;
  }

  /** Adds or removes the key as need be, and moves it to the place that its order now gives it. */
  void update(KeyState key, boolean belongs) {
    int index = key.heapIndexes[id];
    if (belongs) {
      if (index < 0) {
        index = keys.size();
        keys.add(key);
      }
      sift(key, index);
    } else if (index >= 0) {
      key.heapIndexes[id] = -1;
      KeyState last = keys.removeLast();
      if (index < keys.size()) {
        sift(last, index);
      }
    }
  }

  private void sift(KeyState key, int from) {
    int index = from;
    while (index > 0 && order.compare(key, keys.get((index - 1) / 2)) < 0) {
      put(keys.get((index - 1) / 2), index);
      index = (index - 1) / 2;
    }
    for (int child = 2 * index + 1; child < keys.size(); child = 2 * index + 1) {
      if (child + 1 < keys.size() && order.compare(keys.get(child + 1), keys.get(child)) < 0) {
        child++;
      }
      if (order.compare(keys.get(child), key) >= 0) {
        break;
      }
      put(keys.get(child), index);
      index = child;
    }
    put(key, index);
  }

  private void put(KeyState key, int index) {
    keys.set(index, key);
    key.heapIndexes[id] = index;
  }
}
