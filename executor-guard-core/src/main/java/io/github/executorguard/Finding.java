package io.github.executorguard;

import java.util.List;

/**
 * Something that a check found wrong.
 *
 * @param id the check's name, such as {@code unreachable-max}
 * @param pools the names of the pools that it concerns
 * @param problem what is wrong, with the arithmetic
 * @param fix the setting to change
 */
public record Finding(String id, List<String> pools, String problem, String fix) {
  public Finding {
    pools = List.copyOf(pools);
  }

  @Override
  public String toString() {
    return "[" + id + "] " + problem + " " + fix;
  }
}
