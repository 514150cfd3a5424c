package peers;

import java.util.Map;
import java.util.Properties;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;

/** Kafka Streams and RocksDB, set for throughput. */
public final class Settings implements RocksDBConfigSetter {
  private static final int MIB = 1 << 20;
  private static final Cache BLOCK_CACHE;

  static {
    RocksDB.loadLibrary();
    BLOCK_CACHE = new LRUCache(512L * MIB);
  }

  static Properties of(Main.Job job, String application, Span span) {
    Properties settings = new Properties();
    settings.put("application.id", application);
    settings.put("bootstrap.servers", job.broker());
    settings.put("state.dir", job.state());
    settings.put("statestore.cache.max.bytes", 512L * MIB);
    settings.put("rocksdb.config.setter", Settings.class);
    settings.put("buffered.records.per.partition", 20_000);
    settings.put("enable.metrics.push", false);
    settings.put("consumer.max.poll.records", 10_000);
    settings.put("consumer.max.partition.fetch.bytes", 4 * MIB);
    settings.put("consumer.receive.buffer.bytes", -1); // the system's, which grows as needed
    settings.put("producer.send.buffer.bytes", -1);
    settings.put("producer.compression.type", "lz4");
    settings.put("producer.batch.size", MIB / 2);
    settings.put("producer.buffer.memory", 128L * MIB);
    settings.put("main.consumer.interceptor.classes", Span.Watcher.class.getName());
    settings.put("main.consumer." + Span.CONFIG, span);
    return settings;
  }

  @Override
  public void setConfig(String store, Options options, Map<String, Object> config) {
    var table = (BlockBasedTableConfig) options.tableFormatConfig();
    options.setTableFormatConfig(table.setBlockCache(BLOCK_CACHE));
    options.setWriteBufferSize(64L * MIB);
    options.setCompressionType(CompressionType.NO_COMPRESSION);
    // Most reads of new phrases then skip the memtable's skip list.
    options.setMemtablePrefixBloomSizeRatio(0.05);
    options.setMemtableWholeKeyFiltering(true);
  }

  @Override
  public void close(String store, Options options) {}
}
