id: sqs_within_a_rate_limit
namespace: blueprints
description: |
  Work through an SQS queue without passing an API's rate limit.
  At most 60 calls start in any minute, and the rest wait in order.
  Set ENV_QUEUE_URL and ENV_API_URL.

rateLimit: { limit: 60, per: PT1M }

triggers:
  - id: signed_up
    type: aws.sqs.RealtimeTrigger
    queueUrl: "{{ envs.queue_url }}"
    serdeType: JSON

tasks:
  - id: add_contact
    type: core.http.Request
    uri: "{{ envs.api_url }}/contacts"
    method: POST
    headers: { Idempotency-Key: "{{ trigger.messageId }}" }
    body: '{"email": "{{ trigger.data.email }}"}'
    retry: { type: constant, interval: PT1M, maxAttempts: 5 }
