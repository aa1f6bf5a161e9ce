id: kafka_in_batches
namespace: blueprints
description: |
  Send a Kafka topic to an API in batches.
  A batch goes when it has 500 records, or ten seconds after its first.
  Set ENV_KAFKA_BROKERS, ENV_TOPIC and ENV_API_URL.

triggers:
  - id: clicks
    type: kafka.RealtimeTrigger
    topic: "{{ envs.topic }}"
    valueDeserializer: JSON
    properties:
      bootstrap.servers: "{{ envs.kafka_brokers }}"
      auto.offset.reset: earliest
    batch: { size: 500, maxWait: PT10S }

tasks:
  - id: insert
    type: core.http.Request
    uri: "{{ envs.api_url }}/clicks"
    method: POST
    headers: { Idempotency-Key: "{{ taskrun.id }}" }
    body: "{{ trigger.events | jq('map(.value)') | first | toJson }}"
    retry: { type: exponential, interval: PT1S, maxInterval: PT1M, maxDuration: PT6H }
