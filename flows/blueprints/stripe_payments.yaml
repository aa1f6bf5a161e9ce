id: stripe_payments
namespace: blueprints
description: |
  Fulfil an order once for each payment that Stripe reports.
  The signature is checked, and an event that Stripe sends again starts nothing.
  Set ENV_API_URL and the secret STRIPE_SIGNING_SECRET.

triggers:
  - id: paid
    type: core.trigger.Webhook
    key: stripe
    signature: { scheme: STRIPE, secret: "{{ secret('STRIPE_SIGNING_SECRET') }}" }
    when: "{{ trigger.body.type == 'payment_intent.succeeded' }}"

tasks:
  - id: fulfil
    type: core.http.Request
    uri: "{{ envs.api_url }}/fulfilments"
    method: POST
    headers: { Idempotency-Key: "{{ trigger.body.data.object.id }}" }
    body: '{"payment": "{{ trigger.body.data.object.id }}", "amount": {{ trigger.body.data.object.amount }}}'
    retry: { type: exponential, interval: PT5S, maxInterval: PT30M, maxDuration: P1D }
