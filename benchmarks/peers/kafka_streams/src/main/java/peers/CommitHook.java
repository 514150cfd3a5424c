package peers;

import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.internals.AbstractStoreBuilder;
import org.apache.kafka.streams.state.internals.CacheFlushListener;
import org.apache.kafka.streams.state.internals.CachedStateStore;

/**
 * Runs an action before each commit, so that no offset is committed ahead of counts on the heap.
 * Kafka Streams has no public hook for that, so this poses as a store with a cache to flush.
 */
final class CommitHook implements StateStore, CachedStateStore<Void, Void> {
  static final String NAME = "commit-hook";

  Runnable action = () -> {};

  static StoreBuilder<CommitHook> builder() {
    return new AbstractStoreBuilder<Void, Void, CommitHook>(NAME, null, null, Time.SYSTEM) {
      @Override
      public CommitHook build() {
        return new CommitHook();
      }
    }.withLoggingDisabled();
  }

  @Override
  public void flushCache() {
    action.run();
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    context.register(root, (key, value) -> {});
  }

  @Override
  public boolean persistent() {
    return false;
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public boolean setFlushListener(CacheFlushListener<Void, Void> listener, boolean oldValues) {
    return false;
  }

  @Override
  public void clearCache() {}

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
