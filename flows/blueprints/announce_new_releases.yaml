id: announce_new_releases
namespace: blueprints
description: |
  Poll an API that has no webhooks, and tell Slack of each new release once.
  Set ENV_API_URL and the secret SLACK_URL.

triggers:
  - id: latest
    type: core.http.Trigger
    uri: "{{ envs.api_url }}/releases/latest"
    interval: PT15M
    dedupe: { key: "{{ fromJson(trigger.body).version }}", window: forever }

tasks:
  - id: tell
    type: slack.notifications.SlackIncomingWebhook
    url: "{{ secret('SLACK_URL') }}"
    messageText: "Version {{ fromJson(trigger.body).version }} is out."
