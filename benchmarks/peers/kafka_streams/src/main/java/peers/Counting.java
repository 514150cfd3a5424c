package peers;

import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;

/** One way to count shouts. An instance serves one application with one stream thread. */
interface Counting {
  String STORE = "counts";

  Topology topology(String topic, Span span);

  Curves read(KafkaStreams streams, long phrase);
}
