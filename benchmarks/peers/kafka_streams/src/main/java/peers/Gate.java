package peers;

import it.unimi.dsi.fastutil.longs.LongArrayList;

/** A count-min sketch that admits a phrase from its third mention, and halves when it fills. */
final class Gate {
  private static final int SIZE = 1 << 25, ADMIT_AT = 3;

  private final byte[] counters = new byte[SIZE];
  private int inUse;
  private int fetched; // keeps the compiler from dropping the loop that sums it

  /** Records a shout's phrases, and removes those that are not counted yet. Words always stay. */
  void filter(LongArrayList ids) {
    // With no branch between these reads, their cache misses overlap.
    for (int index = 0; index < ids.size(); index++) {
      fetched += counters[place(ids.getLong(index))];
    }
    int kept = 0;
    for (int index = 0; index < ids.size(); index++) {
      long id = ids.getLong(index);
      if (!Phrases.hasSeveralWords(id) || admits(id)) {
        ids.set(kept++, id);
      }
    }
    ids.size(kept);
  }

  private static int place(long phrase) {
    return (int) (phrase >>> 16) & SIZE - 1;
  }

  private boolean admits(long phrase) {
    int first = place(phrase);
    int second = first ^ ((int) (phrase >>> 10) & 63 | 1); // in the same cache line
    int a = counters[first], b = counters[second];
    int seen = Math.min(a, b) + 1;
    if (seen <= ADMIT_AT) {
      counters[first] = (byte) Math.max(a, seen);
      counters[second] = (byte) Math.max(b, seen);
      inUse += (a == 0 ? 1 : 0) + (b == 0 ? 1 : 0);
      if (inUse > SIZE / 3) {
        halve();
      }
    }
    return seen >= ADMIT_AT;
  }

  private void halve() {
    inUse = 0;
    for (int at = 0; at < SIZE; at++) {
      counters[at] >>= 1;
      inUse += counters[at] == 0 ? 0 : 1;
    }
  }
}
