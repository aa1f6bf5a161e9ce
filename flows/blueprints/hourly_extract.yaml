id: hourly_extract
namespace: blueprints
description: |
  Fetch each hour's orders into S3, with no hour skipped.
  Hours since startTime are caught up, four at a time. daily_rollup builds on it.
  Set startTime, ENV_API_URL and ENV_BUCKET.

triggers:
  - id: hour
    type: core.trigger.TumblingWindow
    size: PT1H
    startTime: 2027-01-01
    delay: PT5M
    maxConcurrency: 4
    retry: { type: constant, interval: PT10M, maxAttempts: 6 }

tasks:
  - id: fetch
    type: core.http.Download
    uri: "{{ envs.api_url }}/orders?from={{ trigger.windowStart }}&to={{ trigger.windowEnd }}"
  - id: store
    type: aws.s3.Upload
    bucket: "{{ envs.bucket }}"
    key: "hourly/{{ trigger.windowStart | date('yyyy-MM-dd/HH') }}.jsonl"
    from: "{{ outputs.fetch.uri }}"
