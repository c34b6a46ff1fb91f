package io.github.executorguard;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The waiting envelopes, in linked lists through the envelopes themselves, so that memory follows
 * use and any one leaves in constant time. Not thread-safe: the pool's lock guards it.
 *
 * <p>There is usually one list, or lane. Envelopes that must be treated differently get a lane of
 * their own, so that no operation walks past them: a batcher's items, those that may not be
 * evicted, and those accepted under another timeout. Within a lane deadlines therefore ascend.
 * Across lanes, sequence numbers give the order of arrival.
 */
final class TaskQueue {
  /** Why envelopes wait, which decides what may be done to them. */
  enum Standing {
    /** Its arrival started a thread, so it goes ahead of the rest, as in the JDK's pool. */
    FIRST,
    ORDINARY,
    /** A foreign stage, which has to run. */
    PINNED
  }

  /** One list, from oldest to newest. */
  static final class Lane {
    final Standing standing;
    private final long timeout;
    private final @Nullable Batcher<?> batcher;
    private @Nullable Envelope head;
    private @Nullable Envelope tail;

    private Lane(Standing standing, Envelope like) {
      this.standing = standing;
      this.timeout = like.timeout;
      this.batcher = like.batcher;
    }
  }

  private Lane[] lanes = {};
  private long arrivals;
  private int size;

  int size() {
    return size;
  }

  void add(Envelope envelope, boolean startedThread) {
    Standing standing =
        envelope.kind == Envelope.Kind.FOREIGN_STAGE
            ? Standing.PINNED
            : startedThread && envelope.batcher == null ? Standing.FIRST : Standing.ORDINARY;
    Lane lane = laneFor(envelope, standing);
    envelope.sequence = standing == Standing.FIRST ? Long.MIN_VALUE + arrivals++ : arrivals++;
    // The clock is read before the lock is taken, so a timed envelope may belong a little ahead.
    Envelope before = lane.tail;
    Envelope after = null;
    while (envelope.isTimed() && before != null && before.submittedAt - envelope.submittedAt > 0) {
      after = before;
      before = before.previous;
    }
    envelope.lane = lane;
    link(lane, before, envelope);
    link(lane, envelope, after);
    size++;
  }

  void remove(Envelope envelope) {
    Lane lane = envelope.lane;
    if (lane != null) {
      link(lane, envelope.previous, envelope.next);
      envelope.lane = null;
      envelope.previous = null;
      envelope.next = null;
      size--;
    }
  }

  /**
   * Removes an envelope and up to {@code most - 1} of its neighbours, newer ones if it has any.
   * Returns the oldest, with the rest chained behind it.
   */
  Envelope removeBatch(Envelope chosen, int most) {
    boolean newer = chosen.next != null;
    Envelope first = chosen;
    Envelope last = chosen;
    Envelope neighbour = newer ? chosen.next : chosen.previous;
    remove(chosen);
    for (int taken = 1; taken < most && neighbour != null; taken++) {
      Envelope item = neighbour;
      neighbour = newer ? item.next : item.previous;
      remove(item);
      if (newer) {
        last.next = item;
        last = item;
      } else {
        item.next = first;
        first = item;
      }
    }
    return first;
  }

  /** Returns the envelope whose turn it is under FIFO. */
  @Nullable Envelope oldest() {
    return oldest(null);
  }

  private @Nullable Envelope oldest(@Nullable Standing only) {
    Envelope oldest = null;
    for (Lane lane : lanes) {
      Envelope head = lane.head;
      if (head != null
          && (only == null || lane.standing == only)
          && (oldest == null || head.sequence < oldest.sequence)) {
        oldest = head;
      }
    }
    return oldest;
  }

  /** Returns the ordinary envelope that arrived last. */
  @Nullable Envelope newest() {
    Envelope newest = null;
    for (Lane lane : lanes) {
      Envelope tail = lane.tail;
      if (tail != null
          && lane.standing == Standing.ORDINARY
          && (newest == null || tail.sequence > newest.sequence)) {
        newest = tail;
      }
    }
    return newest;
  }

  /** Returns the oldest ordinary envelope, sparing those that free workers are about to take. */
  @Nullable Envelope victim(int spare) {
    Envelope victim = oldest(Standing.ORDINARY);
    int ahead = 0;
    for (Lane lane : lanes) {
      Envelope other = lane.standing == Standing.ORDINARY ? null : lane.head;
      for (;
          other != null && victim != null && ahead < spare && other.sequence < victim.sequence;
          other = other.next) {
        ahead++;
      }
    }
    for (int i = ahead; i < spare && victim != null && victim.next != null; i++) {
      victim = victim.next;
    }
    return victim;
  }

  /** Returns the envelope with the nearest deadline. */
  @Nullable Envelope mostUrgent() {
    Envelope urgent = null;
    for (Lane lane : lanes) {
      Envelope head = lane.head;
      if (head != null
          && head.isTimed()
          && (urgent == null || head.deadline() - urgent.deadline() < 0)) {
        urgent = head;
      }
    }
    return urgent;
  }

  List<Envelope> toList() {
    List<Envelope> all = new ArrayList<>(size);
    for (Lane lane : lanes) {
      for (Envelope envelope = lane.head; envelope != null; envelope = envelope.next) {
        all.add(envelope);
      }
    }
    return all;
  }

  private Lane laneFor(Envelope envelope, Standing standing) {
    for (Lane lane : lanes) {
      if (lane.standing == standing
          && lane.timeout == envelope.timeout
          && lane.batcher == envelope.batcher) {
        return lane;
      }
    }
    List<Lane> inUse = new ArrayList<>();
    for (Lane lane : lanes) {
      if (lane.head != null) {
        inUse.add(lane);
      }
    }
    Lane added = new Lane(standing, envelope);
    inUse.add(added);
    lanes = inUse.toArray(new Lane[0]);
    return added;
  }

  private static void link(Lane lane, @Nullable Envelope before, @Nullable Envelope after) {
    if (before == null) {
      lane.head = after;
    } else {
      before.next = after;
    }
    if (after == null) {
      lane.tail = before;
    } else {
      after.previous = before;
    }
  }
}
