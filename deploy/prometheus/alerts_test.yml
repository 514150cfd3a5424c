# Each alert is quiet at the first time, and fires at the second for the series named.
rule_files: [alerts.yml]

tests:
  - name: a worker that stays down, but not one that restarts or another job's
    interval: 1m
    input_series:
      - series: up{job="timely-tips", instance="a"}
        values: 0x20
      - series: up{job="timely-tips", instance="b"}
        values: 1x7 0 0 0 1x9
      - series: up{job="other", instance="c"}
        values: 0x20
    alert_rule_test:
      - {alertname: TimelyTipsWorkerDown, eval_time: 4m}
      - alertname: TimelyTipsWorkerDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips, instance: a}
            exp_annotations:
              summary: a does not answer.
              action: Read the end of its log, which names the cause and the cure, then start it again.

  - name: a role whose last worker has gone
    interval: 1m
    input_series:
      - series: timely_tips_role_healthy{job="timely-tips", role="count"}
        values: 1x20
      - series: timely_tips_role_healthy{job="timely-tips", role="score"}
        values: 1x20
      - series: timely_tips_role_healthy{job="timely-tips", role="refresh"}
        values: 1x4 stale
    alert_rule_test:
      - {alertname: TimelyTipsRoleMissing, eval_time: 8m}
      - alertname: TimelyTipsRoleMissing
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, role: refresh}
            exp_annotations:
              summary: No worker has the refresh role.
              action: Start a worker with that role in --roles, and check that Prometheus scrapes it.

  - name: a stalled role beside a healthy one
    interval: 1m
    input_series:
      - series: timely_tips_role_healthy{job="timely-tips", instance="a", role="count"}
        values: 0x20
      - series: timely_tips_role_healthy{job="timely-tips", instance="a", role="score"}
        values: 1x20
    alert_rule_test:
      - {alertname: TimelyTipsRoleStalled, eval_time: 4m}
      - alertname: TimelyTipsRoleStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: timely-tips, instance: a, role: count}
            exp_annotations:
              summary: The count role on a makes no progress.
              action: Check that the worker reaches Kafka and has disk space. It then resumes by itself.

  - name: a crash loop, but not one crash
    interval: 1m
    input_series:
      - series: timely_tips_role_restarts_total{job="timely-tips", instance="a", role="count"}
        values: 0x15 1+1x10
      - series: timely_tips_role_restarts_total{job="timely-tips", instance="a", role="score"}
        values: 0x15 1x10
    alert_rule_test:
      - {alertname: TimelyTipsRoleRestarting, eval_time: 16m}
      - alertname: TimelyTipsRoleRestarting
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips, instance: a, role: count}
            exp_annotations:
              summary: The count role on a keeps restarting.
              action: Read its log. Exit code -9 is mostly memory, so raise the limit or lower --buffer-mb.

  - name: lag that grows, but not a backfill that shrinks
    interval: 1m
    input_series:
      - series: timely_tips_lag_records{job="timely-tips", role="count"}
        values: 200000+1000x30
      - series: timely_tips_lag_records{job="backfill", role="count"}
        values: 9000000-1000x30
    alert_rule_test:
      - {alertname: TimelyTipsCountingBehind, eval_time: 10m}
      - alertname: TimelyTipsCountingBehind
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips}
            exp_annotations:
              summary: Counting is behind and is not catching up.
              action: Add count workers, up to one a partition, before retention deletes uncounted shouts.

  - name: a stream that has dried up
    interval: 1m
    input_series:
      - series: timely_tips_checkpoint_duration_seconds_count{job="timely-tips"}
        values: 5x90
      - series: timely_tips_checkpoint_duration_seconds_count{job="busy"}
        values: 5+1x90
    alert_rule_test:
      - {alertname: TimelyTipsNoShouts, eval_time: 50m}
      - alertname: TimelyTipsNoShouts
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips}
            exp_annotations:
              summary: No shout has arrived for over an hour.
              action: Check the producers, and that they write to the topic that the workers read.

  - name: many rejects, or nothing but rejects, but not a few
    interval: 1m
    input_series:
      - series: timely_tips_shouts_total{job="timely-tips", language="en"}
        values: 0+100x30
      - series: timely_tips_shouts_rejected_total{job="timely-tips", reason="not_json"}
        values: 0+10x30
      - series: timely_tips_shouts_rejected_total{job="all-bad", reason="not_json"}
        values: 0+10x30
      - series: timely_tips_shouts_total{job="few", language="en"}
        values: 0+100x30
      - series: timely_tips_shouts_rejected_total{job="few", reason="not_json"}
        values: 0+1x30
    alert_rule_test:
      - {alertname: TimelyTipsShoutsRejected, eval_time: 5m}
      - alertname: TimelyTipsShoutsRejected
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips}
            exp_annotations:
              summary: More than one record is rejected for every 20 shouts counted.
              action: Read the rejected topic, which gives each record's reason, and mend the producer.
          - exp_labels: {severity: warning, job: all-bad}
            exp_annotations:
              summary: More than one record is rejected for every 20 shouts counted.
              action: Read the rejected topic, which gives each record's reason, and mend the producer.

  - name: most shouts without an hour, but not some
    interval: 1m
    input_series:
      - series: timely_tips_shouts_total{job="timely-tips", language="en"}
        values: 0+100x60
      - series: timely_tips_shouts_without_hour_total{job="timely-tips"}
        values: 0+90x60
      - series: timely_tips_shouts_total{job="some", language="en"}
        values: 0+100x60
      - series: timely_tips_shouts_without_hour_total{job="some"}
        values: 0+20x60
    alert_rule_test:
      - {alertname: TimelyTipsShoutsWithoutHour, eval_time: 20m}
      - alertname: TimelyTipsShoutsWithoutHour
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips}
            exp_annotations:
              summary: Most shouts have no local hour, so they count for seasons only.
              action: Send an offset, a timezone or coordinates with each shout, or set --timezone.

  - name: one scorer whose model grows old
    interval: 1m
    input_series:
      - series: timely_tips_model_age_seconds{job="timely-tips", instance="a"}
        values: 0+60x30
      - series: timely_tips_model_age_seconds{job="timely-tips", instance="b"}
        values: 4x30
    alert_rule_test:
      - {alertname: TimelyTipsModelStale, eval_time: 12m}
      - alertname: TimelyTipsModelStale
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips, instance: a}
            exp_annotations:
              summary: a scores from a model that is no longer refreshed.
              action: If every scorer is stale, read the refresher's log. If one is, restart it.

  - name: a scorer with no model, but not a counter, which never loads one
    interval: 1m
    input_series:
      - series: timely_tips_model_version{job="timely-tips", instance="a"}
        values: 0x30
      - series: timely_tips_role_healthy{job="timely-tips", instance="a", role="score"}
        values: 1x30
      - series: timely_tips_model_version{job="timely-tips", instance="b"}
        values: 0x30
      - series: timely_tips_role_healthy{job="timely-tips", instance="b", role="count"}
        values: 1x30
    alert_rule_test:
      - {alertname: TimelyTipsNoModel, eval_time: 10m}
      - alertname: TimelyTipsNoModel
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips, instance: a}
            exp_annotations:
              summary: a scores from the built-in priors alone.
              action: Check that a worker with the refresh role runs with the same --prefix.

  - name: expired requests, but not callers' mistakes
    interval: 1m
    input_series:
      - series: timely_tips_requests_total{job="timely-tips", outcome="ok"}
        values: 0+100x20
      - series: timely_tips_requests_total{job="timely-tips", outcome="expired"}
        values: 0+5x20
      - series: timely_tips_requests_total{job="careless", outcome="invalid_request"}
        values: 0+100x20
    alert_rule_test:
      - {alertname: TimelyTipsRequestsFailing, eval_time: 3m}
      - alertname: TimelyTipsRequestsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: timely-tips}
            exp_annotations:
              summary: Over 1% of requests expire or fail inside the scorer.
              action: For `expired`, add score workers and check clocks. For `internal`, read the log.

  - name: a slow tail of 10%, but not of 0.1%
    interval: 1m
    input_series:
      - series: timely_tips_request_delay_seconds_bucket{job="timely-tips", le="0.25"}
        values: 0+900x20
      - series: timely_tips_request_delay_seconds_bucket{job="timely-tips", le="1.0"}
        values: 0+1000x20
      - series: timely_tips_request_delay_seconds_bucket{job="timely-tips", le="+Inf"}
        values: 0+1000x20
      - series: timely_tips_request_delay_seconds_bucket{job="quick", le="0.25"}
        values: 0+999x20
      - series: timely_tips_request_delay_seconds_bucket{job="quick", le="1.0"}
        values: 0+1000x20
      - series: timely_tips_request_delay_seconds_bucket{job="quick", le="+Inf"}
        values: 0+1000x20
    alert_rule_test:
      - {alertname: TimelyTipsRepliesSlow, eval_time: 5m}
      - alertname: TimelyTipsRepliesSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips}
            exp_annotations:
              summary: Over 1% of Kafka requests wait more than 250 ms for their reply.
              action: Add score workers, up to one a partition, and check the callers' clocks.

  - name: a registry that stays away, but not one that blinks
    interval: 1m
    input_series:
      - series: timely_tips_awaiting_registry{job="timely-tips", instance="a"}
        values: 1x10
      - series: timely_tips_awaiting_registry{job="timely-tips", instance="b"}
        values: 0 0 0 1 0x6
    alert_rule_test:
      - {alertname: TimelyTipsRegistryDown, eval_time: 1m}
      - alertname: TimelyTipsRegistryDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips, instance: a}
            exp_annotations:
              summary: a counts nothing until the schema registry answers.
              action: Its log says what the registry replied. Nothing is lost within the topic's retention.

  - name: a scorer that stays behind the stored tips, but not one that keeps catching up
    interval: 1m
    input_series:
      - series: timely_tips_stored_lag_records{job="timely-tips", instance="a"}
        values: 5000x20
      - series: timely_tips_stored_lag_records{job="timely-tips", instance="b"}
        values: 5000x3 0 5000x3 0 5000x3 0 5000x3
    alert_rule_test:
      - {alertname: TimelyTipsStoredTipsBehind, eval_time: 9m}
      - alertname: TimelyTipsStoredTipsBehind
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips, instance: a}
            exp_annotations:
              summary: a ranks tips that have since been edited or deleted.
              action: Unless a large import is under way, check that scorer's disk and its log.

  - name: a gain that halves or turns negative, but not one that moves to another refresher
    interval: 5m
    input_series:
      - series: timely_tips_learning_gain{job="timely-tips-halved", instance="a"}
        values: 60x288 10x100
      - series: timely_tips_learning_gain{job="timely-tips-negative", instance="a"}
        values: 0x350 -20x38
      - series: timely_tips_learning_gain{job="timely-tips", instance="a"}
        values: 60x288 0x100
      - series: timely_tips_learning_gain{job="timely-tips", instance="b"}
        values: 0x288 60x100
    alert_rule_test:
      - {alertname: TimelyTipsLearningGainFell, eval_time: 25h}
      - alertname: TimelyTipsLearningGainFell
        eval_time: 31h
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips-halved}
            exp_annotations: &gain
              summary: New shouts no longer fit what was learned.
              action: Look for a wrong zone or clock, a load test or a campaign, and retract those shouts.
          - exp_labels: {severity: warning, job: timely-tips-negative}
            exp_annotations: *gain

  - name: a stream with one constant user_id
    interval: 1m
    input_series:
      - series: timely_tips_few_voices{job="timely-tips", instance="a"}
        values: 1x20
      - series: timely_tips_few_voices{job="timely-tips", instance="b"}
        values: 0x20
    alert_rule_test:
      - {alertname: TimelyTipsFewVoices, eval_time: 9m}
      - alertname: TimelyTipsFewVoices
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: timely-tips}
            exp_annotations:
              summary: All shouts come from under five voices, so nothing is learned.
              action: Send each author's own user_id, or none. One constant user_id is one voice.
