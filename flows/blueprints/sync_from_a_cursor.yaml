id: sync_from_a_cursor
namespace: blueprints
description: |
  Every ten minutes, store what has changed in an API since the last time.
  The cursor is kept in the key-value store, and moves only after the changes are safe in S3.
  Set ENV_API_URL and ENV_BUCKET.

concurrency: { limit: 1 }

triggers:
  - id: often
    type: core.trigger.Schedule
    cron: "*/10 * * * *"
    recoverMissedSchedules: LAST

tasks:
  - id: changes
    type: core.http.Download
    uri: "{{ envs.api_url }}/changes?after={{ kv('changes_cursor', errorOnMissing=false) ?? '' }}"
  - id: store
    type: aws.s3.Upload
    bucket: "{{ envs.bucket }}"
    key: "changes/{{ execution.id }}.json"
    from: "{{ outputs.changes.uri }}"
  - id: advance
    type: core.kv.Set
    key: changes_cursor
    value: "{{ fromJson(read(outputs.changes.uri)).cursor }}"
