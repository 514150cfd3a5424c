package peers;

import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;

/**
 * Sums on the heap and writes at each commit, with no repartition: a reader adds up the partitions.
 * The thread's tasks share one buffer, which the first to commit drains into its own store, so a
 * phrase is written once a commit and not once a partition.
 */
final class PreAggregated implements Counting {
  private final Buffer buffer = new Buffer();

  @Override
  public Topology topology(String topic, Span span) {
    var bytes = Serdes.ByteArray();
    var rocks = Stores.persistentKeyValueStore(STORE);
    return new Topology()
        .addSource("shouts", bytes.deserializer(), bytes.deserializer(), topic)
        .addProcessor("count", () -> new Count(span), "shouts")
        .addStateStore(Stores.keyValueStoreBuilder(rocks, Serdes.Long(), bytes), "count")
        .addStateStore(CommitHook.builder(), "count");
  }

  @Override
  public Curves read(KafkaStreams streams, long phrase) {
    var type = QueryableStoreTypes.<Long, byte[]>keyValueStore();
    var store = streams.store(StoreQueryParameters.fromNameAndType(STORE, type));
    Curves curves = new Curves();
    try (var rows = store.range(phrase, phrase)) { // unlike `get`, this visits every partition
      rows.forEachRemaining(row -> Buffer.readRow(row.value, curves::add));
    }
    return curves;
  }

  private final class Count extends ContextualProcessor<byte[], byte[], Void, Void> {
    private final Span span;

    Count(Span span) {
      this.span = span;
    }

    @Override
    public void init(ProcessorContext<Void, Void> context) {
      super.init(context);
      KeyValueStore<Long, byte[]> store = context.getStateStore(STORE);
      context.<CommitHook>getStateStore(CommitHook.NAME).action = () -> buffer.drainInto(store);
    }

    @Override
    public void process(Record<byte[], byte[]> shout) {
      buffer.add(Shout.decode(shout.value()));
      span.counted(context());
    }
  }
}
