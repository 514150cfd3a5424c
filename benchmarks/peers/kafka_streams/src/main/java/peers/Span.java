package peers;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/**
 * Times an application from its first record to the commit after its last. Kafka Streams commits
 * offsets only once its caches are flushed and the changelog's records are acknowledged.
 */
public final class Span {
  static final String CONFIG = "peer.span";

  record Seconds(double cpu, double wall, double compiling) {
    static Seconds now() {
      var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
      double compiling = ManagementFactory.getCompilationMXBean().getTotalCompilationTime() / 1e3;
      return new Seconds(system.getProcessCpuTime() / 1e9, System.nanoTime() / 1e9, compiling);
    }

    Seconds since(Seconds start) {
      return new Seconds(cpu - start.cpu, wall - start.wall, compiling - start.compiling);
    }
  }

  final CompletableFuture<Seconds> taken = new CompletableFuture<>();
  private Seconds start;
  private long pending;

  Span(long shouts) {
    pending = shouts;
  }

  /** One record has become several, by way of a repartition topic. */
  void split(int records) {
    pending += records - 1;
  }

  /** The last record is committed at once, so that no wait for the timer is measured. */
  void counted(ProcessingContext context) {
    if (--pending == 0) {
      context.commit();
    }
  }

  public static final class Watcher implements ConsumerInterceptor<byte[], byte[]> {
    private Span span;

    @Override
    public void configure(Map<String, ?> config) {
      span = (Span) config.get(CONFIG);
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
      if (span.start == null && !records.isEmpty()) {
        span.start = Seconds.now();
      }
      return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
      if (span.pending == 0) {
        span.taken.complete(Seconds.now().since(span.start));
      }
    }

    @Override
    public void close() {}
  }
}
