package peers;

/** One word's counts by hour of the week and by week of the year. */
record Curves(long[] byHour, long[] byWeek) {
  Curves() {
    this(new long[Shout.HOURS], new long[Shout.WEEKS]);
  }

  void add(int slot, long count) {
    int bucket = slot % Shout.BUCKETS;
    if (bucket < Shout.HOURS) {
      byHour[bucket] += count;
    } else {
      byWeek[bucket - Shout.HOURS] += count;
    }
  }
}
