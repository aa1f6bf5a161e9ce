id: failures_to_slack
namespace: blueprints
description: |
  Tell Slack when any execution fails, or a trigger or a queue is in trouble.
  Set the secret SLACK_URL.

# Slack takes about one message a second.
rateLimit: { limit: 1, per: PT1S }

inputs:
  - { id: news, type: STRING }

triggers:
  - id: failed
    type: core.trigger.Flow
    conditions:
      - { type: core.condition.ExecutionStatus, in: [FAILED] }
    inputs:
      news: "{{ trigger.namespace }}/{{ trigger.flowId }} failed. See: tripline logs {{ trigger.executionId }}"
  - id: trouble
    type: core.trigger.Alert
    inputs:
      news: "{{ trigger.message }}"

tasks:
  - id: tell
    type: slack.notifications.SlackIncomingWebhook
    url: "{{ secret('SLACK_URL') }}"
    messageText: "{{ inputs.news }}"
    retry: { type: exponential, interval: PT5S, maxInterval: PT5M, maxAttempts: 6 }
