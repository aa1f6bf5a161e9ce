id: daily_rollup
namespace: blueprints
description: |
  Join a day's 24 hourly files, once every one of those hours has succeeded.
  Deploy it beside hourly_extract. After a correction, tripline backfill --rerun --downstream on the hours runs their days again.
  Set startTime and ENV_BUCKET.

triggers:
  - id: day
    type: core.trigger.TumblingWindow
    size: P1D
    startTime: 2027-01-01
    dependsOn:
      - { flowId: hourly_extract, triggerId: hour }

tasks:
  - id: hours
    type: aws.s3.Downloads
    bucket: "{{ envs.bucket }}"
    prefix: "hourly/{{ trigger.windowStart | date('yyyy-MM-dd') }}/"
  - id: join
    type: core.storage.Concat
    files: "{{ outputs.hours.objects | jq('.[].uri') }}"
  - id: store
    type: aws.s3.Upload
    bucket: "{{ envs.bucket }}"
    key: "daily/{{ trigger.windowStart | date('yyyy-MM-dd') }}.jsonl"
    from: "{{ outputs.join.uri }}"
