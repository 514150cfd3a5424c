package peers;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;

/** Usage: Main idiomatic|pre-aggregated JOB RESULT, where job.py defines the two JSON files. */
public final class Main {
  record Job(
      String broker,
      String application,
      String warmTopic,
      long warmShouts,
      String topic,
      long shouts,
      String state,
      int commitSeconds,
      List<String> words) {}

  record Result(double cpuSeconds, double wallSeconds, Map<String, List<long[]>> counts) {}

  private record Round(Span.Seconds seconds, Map<String, List<long[]>> counts) {}

  // Warming up ends when the compiler has all but stopped, or at either limit.
  private static final double SETTLED_SHARE = 0.03, MAX_WARM_CPU_SECONDS = 45;
  private static final int MAX_WARM_ROUNDS = 20;
  // Short, so that the paths that update stored counts are compiled too.
  private static final long WARM_COMMIT_MS = 300;

  public static void main(String[] arguments) throws Exception {
    Supplier<Counting> counting =
        Map.<String, Supplier<Counting>>of(
                "idiomatic", Idiomatic::new, "pre-aggregated", PreAggregated::new)
            .get(arguments[0]);
    var json = new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    Job job = json.readValue(new File(arguments[1]), Job.class);

    for (int round = 1; round <= MAX_WARM_ROUNDS; round++) {
      var warm = run(counting.get(), job, "warm-" + round, true).seconds;
      if (warm.compiling() < SETTLED_SHARE * warm.wall()
          || Span.Seconds.now().cpu() > MAX_WARM_CPU_SECONDS) {
        break;
      }
    }
    Round timed = run(counting.get(), job, "timed", false);
    Result result = new Result(timed.seconds.cpu(), timed.seconds.wall(), timed.counts);
    json.writeValue(new File(arguments[2]), result);
  }

  private static Round run(Counting counting, Job job, String name, boolean warming) {
    String topic = warming ? job.warmTopic : job.topic;
    long shouts = warming ? job.warmShouts : job.shouts;
    Span span = new Span(shouts);
    var settings = Settings.of(job, job.application + "-" + name, span);
    settings.put("commit.interval.ms", warming ? WARM_COMMIT_MS : job.commitSeconds * 1000L);
    System.gc(); // the last round's garbage is not this one's cost
    try (var streams = new KafkaStreams(counting.topology(topic, span), settings)) {
      streams.setUncaughtExceptionHandler(error -> {
        span.taken.completeExceptionally(error);
        return StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
      });
      streams.start();
      Span.Seconds seconds = span.taken.join();
      System.out.printf("%s: %d shouts, %s%n", name, shouts, seconds);
      Map<String, List<long[]>> counts = new HashMap<>();
      for (String word : job.words) {
        Curves curves = counting.read(streams, Phrases.idOf(word));
        counts.put(word, List.of(curves.byHour(), curves.byWeek()));
      }
      return new Round(seconds, counts);
    }
  }
}
