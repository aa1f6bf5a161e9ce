id: wait_for_a_set_of_files
namespace: blueprints
description: |
  Start only when a day's three files have all arrived.
  Files are gathered by folder. A set that is still incomplete after six hours runs nothing, and sends an alert.
  Set ENV_BUCKET and ENV_API_URL.

triggers:
  - id: complete
    type: aws.s3.Trigger
    bucket: "{{ envs.bucket }}"
    glob: "daily/*/{customers,orders,products}.csv"
    batch:
      key: "{{ trigger.object.folderPath }}"
      until: "{{ trigger.events | jq('.[].object.fileName') | distinct | length == 3 }}"
      maxWait: PT6H

tasks:
  - id: build
    type: core.http.Request
    uri: "{{ envs.api_url }}/builds"
    method: POST
    headers: { Idempotency-Key: "{{ taskrun.id }}" }
    body: '{"folder": {{ trigger.key }}}'
