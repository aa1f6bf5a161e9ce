id: approve_large_refunds
namespace: blueprints
description: |
  Pay small refunds at once, and hold large ones for a person.
  A refund over 500 asks in Slack, and is cancelled unless someone resumes it within two days.
  Set ENV_API_URL and the secrets HOOK_KEY and SLACK_URL.

inputs:
  - { id: order, type: STRING }
  - { id: amount, type: INT }

triggers:
  - id: requested
    type: core.trigger.Webhook
    key: "{{ secret('HOOK_KEY') }}"
    dedupe: { key: "{{ trigger.body.order }}", window: P30D }
    inputs:
      order: "{{ trigger.body.order }}"
      amount: "{{ trigger.body.amount }}"

tasks:
  - id: approval
    type: core.flow.Pause
    runIf: "{{ inputs.amount > 500 }}"
    pauseDuration: P2D
    behavior: CANCEL
    onPause:
      id: ask
      type: slack.notifications.SlackIncomingWebhook
      url: "{{ secret('SLACK_URL') }}"
      messageText: "To refund {{ inputs.amount }} for {{ inputs.order }}: `tripline executions resume {{ execution.id }}`"
  - id: pay
    type: core.http.Request
    uri: "{{ envs.api_url }}/refunds"
    method: POST
    headers: { Idempotency-Key: "{{ taskrun.id }}" }
    body: '{"order": "{{ inputs.order }}", "amount": {{ inputs.amount }}}'
