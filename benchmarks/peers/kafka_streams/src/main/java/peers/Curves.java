package peers;

/** One word's counts by hour of the week and by week of the year. */
record Curves(long[] byHour, long[] byWeek) {
  Curves() {
    this(new long[Shout.HOURS], new long[Shout.WEEKS]);
  }

  void add(int slot, long count) {
    if (slot < Shout.HOURS) {
      byHour[slot] += count;
    } else {
      byWeek[(slot - Shout.HOURS) % Shout.WEEKS] += count;
    }
  }
}
