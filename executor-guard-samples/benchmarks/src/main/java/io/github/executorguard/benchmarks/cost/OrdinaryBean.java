package io.github.executorguard.benchmarks.cost;

import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Service;

/** A bean that uses no pool, with as many methods as a small service has. */
@Service
public class OrdinaryBean {
  private final List<String> items = new ArrayList<>();

  public void add(String item) {
    items.add(item);
  }

  public void remove(String item) {
    items.remove(item);
  }

  public void replace(int index, String item) {
    items.set(index, item);
  }

  public void clear() {
    items.clear();
  }

  public String find(int index) {
    return items.get(index);
  }

  public List<String> findAll() {
    return List.copyOf(items);
  }

  public boolean contains(String item) {
    return items.contains(item);
  }

  public int count() {
    return items.size();
  }
}
