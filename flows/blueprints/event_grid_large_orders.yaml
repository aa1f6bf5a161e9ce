id: event_grid_large_orders
namespace: blueprints
description: |
  Tell Slack of large orders that an Event Grid topic announces.
  The filters are Event Grid's own, and an event that is delivered twice is told once.
  Set the secrets HOOK_KEY and SLACK_URL, then subscribe the trigger's URL to the topic.

triggers:
  - id: placed
    type: azure.eventgrid.Trigger
    key: "{{ secret('HOOK_KEY') }}"
    eventTypes: [Shop.OrderPlaced]
    advancedFilters:
      - { key: data.total, operatorType: NumberGreaterThanOrEquals, value: 1000 }

tasks:
  - id: tell
    type: slack.notifications.SlackIncomingWebhook
    url: "{{ secret('SLACK_URL') }}"
    messageText: "{{ trigger.event.data.customer }} ordered for {{ trigger.event.data.total }}."
