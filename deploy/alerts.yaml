# Prometheus rules, for replicas scraped as the job "cardtable". docs/monitoring.md says what to do.
groups:
  - name: cardtable
    rules:
      - alert: CardtableDown
        expr: absent(up{job="cardtable"} == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No replica is running.

      - alert: CardtableStoreDown
        expr: min by (job) (cardtable_store_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A replica cannot reach Redis.

      - alert: CardtableCallsFailing
        expr: |
          sum by (job, result) (rate(cardtable_calls_total{result=~"STORE_UNAVAILABLE|OVERLOADED"}[5m]))
            / on (job) group_left sum by (job) (rate(cardtable_calls_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Over 1% of calls get {{ $labels.result }}.

      - alert: CardtableInternalErrors
        expr: sum by (job) (increase(cardtable_internal_errors_total[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A fault or a damaged table was logged.

      - alert: CardtableTimersLate
        expr: |
          histogram_quantile(0.95, sum by (job, le) (rate(cardtable_timer_lag_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Bots and turn clocks run over a second late.

      - alert: CardtableWebhooksFailing
        expr: |
          sum by (job) (increase(cardtable_webhook_attempts_total{result!="delivered"}[15m]))
            / sum by (job) (increase(cardtable_webhook_attempts_total[15m])) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Most webhooks are not being delivered.

      - alert: CardtableArchiveDown
        expr: min by (job) (cardtable_archive_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A replica cannot reach the archive.

      - alert: CardtableArchiveFailing
        expr: sum by (job) (increase(cardtable_archive_failures_total[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The archive keeps refusing queries, or is too slow.

      - alert: CardtableHistoryBacklog
        expr: max by (job, queue) (cardtable_history_backlog_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Ended tables are piling up in Redis, {{ $labels.queue }}.
