package io.github.executorguard.internal.dispatch;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The application's handler of a batcher's items. The queue groups items by this object. */
public final class BatchHandler<T> {
  final int maxSize;
  private final Consumer<List<T>> handler;

  public BatchHandler(int maxSize, Consumer<List<T>> handler) {
    this.maxSize = maxSize;
    this.handler = handler;
  }

  @SuppressWarnings("unchecked") // only the batcher of this handler adds its items
  public void handle(Task first) {
    List<T> items = new ArrayList<>();
    for (Task item = first; item != null; item = item.nextInBatch()) {
      items.add((T) item.body);
    }
    handler.accept(items);
  }
}
