id: missing_file_alert
namespace: blueprints
description: |
  Tell Slack when the morning's file has not arrived by six.
  One trigger takes the file and expects it on weekdays. The other hears when it is missing.
  Set ENV_BUCKET and the secret SLACK_URL.

triggers:
  - id: statement
    type: aws.s3.Trigger
    bucket: "{{ envs.bucket }}"
    prefix: statements/
    existing: SKIP
    expect: { by: "0 6 * * MON-FRI", timezone: Europe/London }
  - id: missing
    type: core.trigger.Alert
    on: EVENT_MISSING
    namespace: "{{ flow.namespace }}"
    flowId: "{{ flow.id }}"

tasks:
  - id: which
    type: core.flow.If
    condition: "{{ trigger.kind is defined }}"
    then:
      - id: tell
        type: slack.notifications.SlackIncomingWebhook
        url: "{{ secret('SLACK_URL') }}"
        messageText: "**No bank statement yet.** {{ trigger.message }}"
    else:
      - id: note
        type: core.log.Log
        message: "{{ trigger.object.fileName }} has arrived."
