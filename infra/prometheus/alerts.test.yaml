# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]

tests:
  - name: a healthy node raises nothing, and nor do old failures
    interval: 1m
    input_series:
      - { series: 'up{job="tripline"}', values: 1+0x40 }
      - { series: 'tripline_store_up{job="tripline"}', values: 1+0x40 }
      - { series: 'tripline_triggers{job="tripline",health="FAILING"}', values: 0+0x40 }
      - { series: 'tripline_executions_total{job="tripline",state="FAILED"}', values: 3+0x40 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }

  - name: a failing trigger raises one alert, however many nodes report it
    interval: 1m
    input_series:
      - { series: 'tripline_trigger_failing{job="tripline",instance="a",trigger="arrived"}', values: 1+0x10 }
      - { series: 'tripline_trigger_failing{job="tripline",instance="b",trigger="arrived"}', values: 1+0x10 }
      - { series: 'tripline_triggers{job="tripline",instance="a",health="FAILING"}', values: 1+0x10 }
    promql_expr_test:
      - expr: count by (trigger) (ALERTS{alertname="TriplineTriggerFailing",alertstate="firing"})
        eval_time: 8m
        exp_samples: [{ labels: '{trigger="arrived"}', value: 1 }]

  - name: every other trouble raises its alert, a flow's first failure included
    interval: 1m
    input_series:
      - { series: 'tripline_store_up{job="tripline"}', values: 0+0x40 }
      - { series: 'tripline_triggers{job="tripline",health="FAILING"}', values: 1+0x40 }
      - { series: 'tripline_queue_age_seconds{job="tripline"}', values: 0+60x40 }
      - { series: 'tripline_flow_errors{job="tripline"}', values: 1+0x40 }
      - { series: 'tripline_events_total{job="tripline",outcome="INVALID"}', values: 0+1x40 }
      - { series: 'tripline_executions_total{job="tripline",state="FAILED"}', values: _x35 1+0x5 }
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 40m
        exp_samples: [{ labels: "{}", value: 7 }]
