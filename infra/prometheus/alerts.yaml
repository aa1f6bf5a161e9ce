# For a scrape job named "tripline". Scraped with a token, the alerts name their flow and trigger.
groups:
  - name: tripline
    rules:
      - alert: TriplineDown
        expr: up{job="tripline"} == 0 or absent(up{job="tripline"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A node does not answer. Senders of webhooks may give up.

      - alert: TriplineStoreDown
        expr: tripline_store_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A node cannot read its store, so it refuses events and runs nothing.

      # The second part is for a scrape that names no trigger.
      - alert: TriplineTriggerFailing
        expr: |
          max without (instance, pod) (tripline_trigger_failing) == 1
          or on (job) max without (instance, pod, health) (tripline_triggers{health="FAILING"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A trigger cannot do its work. `tripline triggers --health FAILING` says why.

      - alert: TriplineQueueStuck
        expr: max without (instance, pod) (tripline_queue_age_seconds) > 600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: An execution has waited over ten minutes for a worker or at a limit.

      # A flow's counter appears with its first count. `increase` cannot see that step, so the second part does.
      - alert: TriplineExecutionsFailing
        expr: |
          sum without (instance, pod, state) (
            increase(tripline_executions_total{state="FAILED"}[15m]) > 0
            or (tripline_executions_total{state="FAILED"} > 0 unless tripline_executions_total offset 15m)
          )
        labels: { severity: warning }
        annotations:
          summary: Executions have failed. `tripline executions --state FAILED` lists them.

      - alert: TriplineEventsRefused
        expr: |
          sum without (instance, pod) (
            increase(tripline_events_total{outcome=~"INVALID|REJECTED"}[15m]) > 0
            or (tripline_events_total{outcome=~"INVALID|REJECTED"} > 0 unless tripline_events_total offset 15m)
          )
        labels: { severity: warning }
        annotations:
          summary: Events were unreadable or badly signed, and started nothing. `tripline events` gives the reasons.

      - alert: TriplineFlowBroken
        expr: max without (instance, pod) (tripline_flow_errors) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A flow has errors, so its last good revision runs, if it has one. `tripline flows problems` lists them.
