id: working_day_report
namespace: blueprints
description: |
  Post the open orders to Slack at nine on working days.
  Weekends and public holidays are left out, and after downtime only the latest report is sent.
  Set ENV_API_URL and the secret SLACK_URL.

triggers:
  - id: morning
    type: core.trigger.Schedule
    cron: "0 9 * * MON-FRI"
    timezone: Europe/Berlin
    recoverMissedSchedules: LAST
    conditions:
      - type: core.condition.Not
        conditions:
          - { type: core.condition.PublicHoliday, country: DE }

tasks:
  - id: summary
    type: core.http.Request
    uri: "{{ envs.api_url }}/orders/summary"
  - id: post
    type: slack.notifications.SlackIncomingWebhook
    url: "{{ secret('SLACK_URL') }}"
    messageText: "{{ trigger.date | date('EEEE d MMMM') }}: {{ fromJson(outputs.summary.body).open }} orders are open."
