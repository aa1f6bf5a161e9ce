id: archive_after_load
namespace: blueprints
description: |
  Load each CSV file that lands in S3, then archive it.
  The file moves to done/ only after the load has succeeded, and to failed/ if it has not.
  Set ENV_BUCKET and ENV_API_URL.

triggers:
  - id: arrived
    type: aws.s3.Trigger
    bucket: "{{ envs.bucket }}"
    glob: "incoming/**/*.csv"
    action: MOVE
    moveTo: { key: done/ }
    onFailure: { moveTo: { key: failed/ } }

tasks:
  - id: load
    type: core.http.Request
    uri: "{{ envs.api_url }}/imports"
    method: POST
    headers: { Idempotency-Key: "{{ taskrun.id }}" }
    contentType: multipart/form-data
    formData:
      file: { name: "{{ trigger.object.fileName }}", content: "{{ trigger.object.uri }}" }
    retry: { type: exponential, interval: PT10S, maxInterval: PT5M, maxAttempts: 5 }
