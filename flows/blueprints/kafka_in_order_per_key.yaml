id: kafka_in_order_per_key
namespace: blueprints
description: |
  Apply each account's Kafka records in order, and many accounts at once.
  A record that has to be retried holds up only its own account.
  Set ENV_KAFKA_BROKERS, ENV_TOPIC and ENV_API_URL.

concurrency: { limit: 1, key: "{{ trigger.key }}", total: 50 }

triggers:
  - id: changed
    type: kafka.RealtimeTrigger
    topic: "{{ envs.topic }}"
    valueDeserializer: JSON
    properties:
      bootstrap.servers: "{{ envs.kafka_brokers }}"
      auto.offset.reset: earliest

tasks:
  - id: apply
    type: core.http.Request
    uri: "{{ envs.api_url }}/accounts/{{ trigger.key }}"
    method: PUT
    body: "{{ trigger.value | toJson }}"
    retry: { type: exponential, interval: PT1S, maxInterval: PT5M, maxAttempts: 10 }
