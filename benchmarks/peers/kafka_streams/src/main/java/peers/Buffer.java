package peers;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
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

  private static final int WRITE_BATCH = 4096, MAX_CELL_BYTES = 10, HOUR_BITS = 8;

  private static final class Mentions {
    long lastShout;
    int size;
    int[] slots = new int[2]; // both slots of a mention in one number
  }

  private final Phrases phrases = new Phrases();
  private final Gate gate = new Gate();
  private final Long2ObjectOpenHashMap<Mentions> byPhrase = new Long2ObjectOpenHashMap<>(1 << 18);
  private long shouts;

  // Room for summing one row.
  private final int[] counts = new int[Shout.SLOTS];
  private final IntArrayList usedSlots = new IntArrayList();
  private final ByteBuffer row = ByteBuffer.allocate(Shout.SLOTS * MAX_CELL_BYTES);

  static void readRow(byte[] stored, Cells cells) {
    ByteBuffer bytes = ByteBuffer.wrap(stored);
    while (bytes.hasRemaining()) {
      cells.add(ByteUtils.readUnsignedVarint(bytes), ByteUtils.readUnsignedVarint(bytes));
    }
  }

  void add(Shout shout) {
    shouts++;
    int slots = shout.seasonSlot() << HOUR_BITS | shout.hourSlot();
    LongArrayList ids = phrases.of(shout.text(), shout.language());
    for (int index = 0; index < ids.size(); index++) {
      long id = ids.getLong(index);
      if (Phrases.hasSeveralWords(id) && !gate.admits(id)) {
        continue;
      }
      Mentions mentions = byPhrase.get(id);
      if (mentions == null) {
        byPhrase.put(id, mentions = new Mentions());
      }
      if (mentions.lastShout != shouts) {
        mentions.lastShout = shouts;
        if (mentions.size == mentions.slots.length) {
          mentions.slots = Arrays.copyOf(mentions.slots, mentions.size * 2);
        }
        mentions.slots[mentions.size++] = slots;
      }
    }
  }

  /** One read and one write for each phrase, in order of key, which RocksDB is quickest at. */
  void drainInto(KeyValueStore<Long, byte[]> store) {
    long[] ids = byPhrase.keySet().toLongArray();
    Arrays.sort(ids);
    List<KeyValue<Long, byte[]>> batch = new ArrayList<>();
    for (int index = 0; index < ids.length; index++) {
      long id = ids[index];
      batch.add(KeyValue.pair(id, sum(store.get(id), byPhrase.get(id))));
      if (batch.size() == WRITE_BATCH || index == ids.length - 1) {
        store.putAll(batch);
        batch.clear();
      }
    }
    byPhrase.clear();
  }

  private byte[] sum(byte[] stored, Mentions mentions) {
    if (stored != null) {
      readRow(stored, this::count);
    }
    for (int index = 0; index < mentions.size; index++) {
      count(mentions.slots[index] & (1 << HOUR_BITS) - 1, 1);
      count(mentions.slots[index] >>> HOUR_BITS, 1);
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
