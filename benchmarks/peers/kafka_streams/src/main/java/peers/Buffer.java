package peers;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.utils.ByteUtils;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueStore;

/** The mentions since the last commit. A stored row is a phrase's slots and counts, as varints. */
final class Buffer {
  interface Cells {
    void add(int slot, int count);
  }

  private static final int WRITE_BATCH = 4096, MAX_ROW_BYTES = 1 << 24, HOUR_BITS = 8, WEEK_BITS = 6;

  private final Phrases phrases = new Phrases();
  private final Gate gate = new Gate();
  private final Long2IntOpenHashMap numbers = new Long2IntOpenHashMap(1 << 18, 0.5f);
  // By phrase number.
  private final IntArrayList lastShouts = new IntArrayList(), sizes = new IntArrayList();
  // For each mention, its phrase's number, then both its slots in one number.
  private final IntArrayList mentions = new IntArrayList();
  private int shouts;

  // Room for summing one row.
  private final int[] counts = new int[Shout.SLOTS];
  private final IntArrayList usedSlots = new IntArrayList();
  private final ByteBuffer row = ByteBuffer.allocate(MAX_ROW_BYTES);

  static void readRow(byte[] stored, Cells cells) {
    ByteBuffer bytes = ByteBuffer.wrap(stored);
    while (bytes.hasRemaining()) {
      cells.add(ByteUtils.readUnsignedVarint(bytes), ByteUtils.readUnsignedVarint(bytes));
    }
  }

  void add(Shout shout) {
    shouts++;
    int slots = (shout.period() << WEEK_BITS | shout.week()) << HOUR_BITS | shout.hour();
    LongArrayList ids = phrases.of(shout.text(), shout.language());
    gate.filter(ids);
    for (int index = 0; index < ids.size(); index++) {
      int number = numberOf(ids.getLong(index));
      if (lastShouts.set(number, shouts) != shouts) {
        sizes.elements()[number]++;
        mentions.add(number);
        mentions.add(slots);
      }
    }
  }

  /** One read and one write for each phrase, in order of key, which RocksDB is quickest at. */
  void drainInto(KeyValueStore<Long, byte[]> store) {
    int[] starts = new int[sizes.size()];
    int[] slots = slotsByPhrase(starts);
    long[] ids = numbers.keySet().toLongArray();
    Arrays.sort(ids);
    List<KeyValue<Long, byte[]>> batch = new ArrayList<>();
    for (int index = 0; index < ids.length; index++) {
      long id = ids[index];
      int number = numbers.get(id);
      int start = starts[number];
      batch.add(KeyValue.pair(id, sum(store.get(id), slots, start, start + sizes.getInt(number))));
      if (batch.size() == WRITE_BATCH || index == ids.length - 1) {
        store.putAll(batch);
        batch.clear();
      }
    }
    numbers.clear();
    List.of(lastShouts, sizes, mentions).forEach(IntArrayList::clear);
    shouts = 0;
  }

  private int numberOf(long id) {
    int number = numbers.getOrDefault(id, sizes.size());
    if (number == sizes.size()) {
      numbers.put(id, number);
      lastShouts.add(0);
      sizes.add(0);
    }
    return number;
  }

  /** A counting sort, which also sets where each phrase's mentions start. */
  private int[] slotsByPhrase(int[] starts) {
    for (int number = 0, end = 0; number < starts.length; number++) {
      starts[number] = end += sizes.getInt(number);
    }
    int[] slots = new int[mentions.size() / 2];
    for (int at = 0; at < mentions.size(); at += 2) {
      slots[--starts[mentions.getInt(at)]] = mentions.getInt(at + 1);
    }
    return slots;
  }

  private byte[] sum(byte[] stored, int[] slots, int start, int end) {
    if (stored != null) {
      readRow(stored, this::count);
    }
    for (int at = start; at < end; at++) {
      int period = slots[at] >>> HOUR_BITS + WEEK_BITS;
      count(Shout.hourSlot(period, slots[at] & (1 << HOUR_BITS) - 1), 1);
      count(Shout.weekSlot(period, slots[at] >>> HOUR_BITS & (1 << WEEK_BITS) - 1), 1);
    }
    row.clear();
    for (int index = 0; index < usedSlots.size(); index++) {
      int slot = usedSlots.getInt(index);
      ByteUtils.writeUnsignedVarint(slot, row);
      ByteUtils.writeUnsignedVarint(counts[slot], row);
      counts[slot] = 0;
    }
    usedSlots.clear();
    return Arrays.copyOf(row.array(), row.position());
  }

  private void count(int slot, int count) {
    if (counts[slot] == 0) {
      usedSlots.add(slot);
    }
    counts[slot] += count;
  }
}
