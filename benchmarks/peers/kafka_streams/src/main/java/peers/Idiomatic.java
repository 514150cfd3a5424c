package peers;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;

/** The word count of the DSL, keyed by phrase and slot. */
final class Idiomatic implements Counting {
  private static final byte[] MENTION = {};

  private final Phrases phrases = new Phrases();

  @Override
  public Topology topology(String topic, Span span) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(topic, Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()))
        .mapValues(Shout::decode)
        .flatMap((key, shout) -> mentions(shout, span))
        .repartition(Repartitioned.with(Serdes.Bytes(), Serdes.ByteArray()))
        .processValues(() -> new Countdown(span))
        .groupByKey()
        .count(
            Materialized.<Bytes, Long>as(Stores.persistentTimestampedKeyValueStore(STORE))
                .withKeySerde(Serdes.Bytes()));
    return builder.build();
  }

  @Override
  public Curves read(KafkaStreams streams, long phrase) {
    var type = QueryableStoreTypes.<Bytes, Long>keyValueStore();
    var store = streams.store(StoreQueryParameters.fromNameAndType(STORE, type));
    Curves curves = new Curves();
    try (var cells = store.range(key(phrase, 0), key(phrase, Shout.SLOTS))) {
      cells.forEachRemaining(
          cell -> curves.add(ByteBuffer.wrap(cell.key.get()).getInt(Long.BYTES), cell.value));
    }
    return curves;
  }

  private List<KeyValue<Bytes, byte[]>> mentions(Shout shout, Span span) {
    List<KeyValue<Bytes, byte[]>> mentions = new ArrayList<>();
    for (long phrase : new LongOpenHashSet(phrases.of(shout.text(), shout.language()))) {
      mentions.add(KeyValue.pair(key(phrase, Shout.hourSlot(shout.period(), shout.hour())), MENTION));
      mentions.add(KeyValue.pair(key(phrase, Shout.weekSlot(shout.period(), shout.week())), MENTION));
    }
    span.split(mentions.size());
    return mentions;
  }

  private static Bytes key(long phrase, int slot) {
    return Bytes.wrap(ByteBuffer.allocate(12).putLong(phrase).putInt(slot).array());
  }

  private static final class Countdown extends ContextualFixedKeyProcessor<Bytes, byte[], byte[]> {
    private final Span span;

    Countdown(Span span) {
      this.span = span;
    }

    @Override
    public void process(FixedKeyRecord<Bytes, byte[]> mention) {
      context().forward(mention);
      span.counted(context());
    }
  }
}
