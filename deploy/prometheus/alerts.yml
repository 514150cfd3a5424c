# Tested by: promtool test rules alerts_test.yml
groups:
  - name: timely-tips
    rules:
      - alert: TimelyTipsWorkerDown
        expr: up{job=~"timely-tips.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
          action: Read the end of its log, which names the cause and the cure, then start it again.

      - alert: TimelyTipsRoleMissing
        expr: |
          absent(timely_tips_role_healthy{role="count"})
          or absent(timely_tips_role_healthy{role="refresh"})
          or absent(timely_tips_role_healthy{role="score"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker has the {{ $labels.role }} role.
          action: Start a worker with that role in --roles, and check that Prometheus scrapes it.

      - alert: TimelyTipsRoleStalled
        expr: timely_tips_role_healthy == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.role }} role on {{ $labels.instance }} makes no progress.
          action: Check that the worker reaches Kafka and has disk space. It then resumes by itself.

      - alert: TimelyTipsRoleRestarting
        expr: increase(timely_tips_role_restarts_total[15m]) > 3
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.role }} role on {{ $labels.instance }} keeps restarting.
          action: Read its log. Exit code -9 is mostly memory, so raise the limit or lower --buffer-mb.

      - alert: TimelyTipsCountingBehind
        expr: |
          sum by (job) (timely_tips_lag_records{role="count"}) > 100000
          and sum by (job) (delta(timely_tips_lag_records{role="count"}[10m])) >= 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Counting is behind and is not catching up.
          action: Add count workers, up to one a partition, before retention deletes uncounted shouts.

      - alert: TimelyTipsRegistryDown
        expr: timely_tips_awaiting_registry == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} counts nothing until the schema registry answers."
          action: Its log says what the registry replied. Nothing is lost within the topic's retention.

      - alert: TimelyTipsNoShouts
        expr: |
          sum by (job) (rate(timely_tips_checkpoint_duration_seconds_count[15m])) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: No shout has arrived for over an hour.
          action: Check the producers, and that they write to the topic that the workers read.

      - alert: TimelyTipsShoutsRejected
        expr: |
          sum by (job) (rate(timely_tips_shouts_rejected_total[10m]))
          > 0.05 * sum by (job) (
            rate(timely_tips_shouts_total[10m]) or 0 * rate(timely_tips_shouts_rejected_total[10m])
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than one record is rejected for every 20 shouts counted.
          action: Read the rejected topic, which gives each record's reason, and mend the producer.

      - alert: TimelyTipsShoutsWithoutHour
        expr: |
          sum by (job) (rate(timely_tips_shouts_without_hour_total[10m]))
          > 0.5 * sum by (job) (rate(timely_tips_shouts_total[10m]))
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Most shouts have no local hour, so they count for seasons only.
          action: Send an offset, a timezone or coordinates with each shout, or set --timezone.

      # Only the elected refresher sets the gain, so the sum is its value, whichever worker it is.
      - alert: TimelyTipsLearningGainFell
        expr: |
          sum by (job) (timely_tips_learning_gain) < -5
          or avg_over_time(sum by (job) (timely_tips_learning_gain)[6h:5m])
            < 0.5 * (avg_over_time(sum by (job) (timely_tips_learning_gain)[7d:5m]) > 2)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: New shouts no longer fit what was learned.
          action: Look for a wrong zone or clock, a load test or a campaign, and retract those shouts.

      - alert: TimelyTipsFewVoices
        expr: max by (job) (timely_tips_few_voices) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: All shouts come from under five voices, so nothing is learned.
          action: Send each author's own user_id, or none. One constant user_id is one voice.

      - alert: TimelyTipsModelStale
        expr: timely_tips_model_age_seconds > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} scores from a model that is no longer refreshed."
          action: If every scorer is stale, read the refresher's log. If one is, restart it.

      - alert: TimelyTipsNoModel
        expr: |
          timely_tips_model_version == 0
          and on (job, instance) timely_tips_role_healthy{role="score"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} scores from the built-in priors alone."
          action: Check that a worker with the refresh role runs with the same --prefix.

      - alert: TimelyTipsStoredTipsBehind
        expr: min_over_time(timely_tips_stored_lag_records[5m]) > 1000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} ranks tips that have since been edited or deleted."
          action: Unless a large import is under way, check that scorer's disk and its log.

      - alert: TimelyTipsRequestsFailing
        expr: |
          sum by (job) (rate(timely_tips_requests_total{outcome=~"internal|expired"}[5m]))
          > 0.01 * sum by (job) (rate(timely_tips_requests_total[5m]))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of requests expire or fail inside the scorer.
          action: For `expired`, add score workers and check clocks. For `internal`, read the log.

      - alert: TimelyTipsRepliesSlow
        expr: |
          histogram_quantile(
            0.99, sum by (job, le) (rate(timely_tips_request_delay_seconds_bucket[5m]))
          ) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of Kafka requests wait more than 250 ms for their reply.
          action: Add score workers, up to one a partition, and check the callers' clocks.
