rule_files: [../../deploy/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: A sound service, with refusals by the rules and a replica gone, raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="cardtable", instance="a"}', values: 1x40 }
      - { series: 'up{job="cardtable", instance="b"}', values: 0x40 }
      - { series: 'cardtable_store_up{job="cardtable"}', values: 1x20 0 1x20 }
      - { series: 'cardtable_calls_total{job="cardtable", result="OK"}', values: 0+1000x40 }
      - { series: 'cardtable_calls_total{job="cardtable", result="STALE_TURN"}', values: 0+90x40 }
      - { series: 'cardtable_calls_total{job="cardtable", result="OVERLOADED"}', values: 0+5x40 }
      - { series: 'cardtable_internal_errors_total{job="cardtable"}', values: 3x40 }
      - { series: 'cardtable_timer_lag_seconds_bucket{job="cardtable", le="1.0"}', values: 0+99x40 }
      - { series: 'cardtable_timer_lag_seconds_bucket{job="cardtable", le="2.5"}', values: 0+100x40 }
      - { series: 'cardtable_timer_lag_seconds_bucket{job="cardtable", le="+Inf"}', values: 0+100x40 }
      - { series: 'cardtable_webhook_attempts_total{job="cardtable", result="delivered"}', values: 0+9x40 }
      - { series: 'cardtable_webhook_attempts_total{job="cardtable", result="failed"}', values: 0+1x40 }
      - { series: 'cardtable_archive_up{job="cardtable"}', values: 1x20 0 1x20 }
      - { series: 'cardtable_archive_failures_total{job="cardtable"}', values: 0x20 9x20 }
      - { series: 'cardtable_history_backlog_seconds{job="cardtable", queue="packed"}', values: 4x40 }
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[40m])
        eval_time: 40m
        exp_samples: []

  - name: Each trouble raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="cardtable"}', values: 1x5 0x35 }
      - { series: 'cardtable_store_up{job="cardtable", instance="a"}', values: 1x40 }
      - { series: 'cardtable_store_up{job="cardtable", instance="b"}', values: 1x5 0x35 }
      - { series: 'cardtable_calls_total{job="cardtable", result="OK"}', values: 0+1000x40 }
      - { series: 'cardtable_calls_total{job="cardtable", result="STORE_UNAVAILABLE"}', values: 0+20x40 }
      - { series: 'cardtable_internal_errors_total{job="cardtable"}', values: 0x35 1x5 }
      - { series: 'cardtable_timer_lag_seconds_bucket{job="cardtable", le="1.0"}', values: 0+80x40 }
      - { series: 'cardtable_timer_lag_seconds_bucket{job="cardtable", le="2.5"}', values: 0+100x40 }
      - { series: 'cardtable_timer_lag_seconds_bucket{job="cardtable", le="+Inf"}', values: 0+100x40 }
      - { series: 'cardtable_webhook_attempts_total{job="cardtable", result="failed"}', values: 0+1x40 }
      - { series: 'cardtable_archive_up{job="cardtable"}', values: 1x5 0x35 }
      - { series: 'cardtable_archive_failures_total{job="cardtable"}', values: 0+60x40 }
      - { series: 'cardtable_history_backlog_seconds{job="cardtable", queue="packed"}', values: 0+60x40 }
    promql_expr_test:
      - expr: count by (alertname, result) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - { labels: '{alertname="CardtableDown"}', value: 1 }
          - { labels: '{alertname="CardtableArchiveDown"}', value: 1 }
          - { labels: '{alertname="CardtableArchiveFailing"}', value: 1 }
          - { labels: '{alertname="CardtableHistoryBacklog"}', value: 1 }
          - { labels: '{alertname="CardtableStoreDown"}', value: 1 }
          - { labels: '{alertname="CardtableCallsFailing", result="STORE_UNAVAILABLE"}', value: 1 }
          - { labels: '{alertname="CardtableInternalErrors"}', value: 1 }
          - { labels: '{alertname="CardtableTimersLate"}', value: 1 }
          - { labels: '{alertname="CardtableWebhooksFailing"}', value: 1 }
