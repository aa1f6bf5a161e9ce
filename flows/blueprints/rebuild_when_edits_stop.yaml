id: rebuild_when_edits_stop
namespace: blueprints
description: |
  Rebuild a site once its editors have been quiet for two minutes.
  A burst of edits gives one build for each site, and none waits longer than a quarter of an hour.
  Set ENV_API_URL and the secret HOOK_KEY.

triggers:
  - id: edited
    type: core.trigger.Webhook
    key: "{{ secret('HOOK_KEY') }}"
    batch: { key: "{{ trigger.body.site }}", quiet: PT2M, maxWait: PT15M }

tasks:
  - id: rebuild
    type: core.http.Request
    uri: "{{ envs.api_url }}/sites/{{ trigger.key }}/builds"
    method: POST
    body: '{"edits": {{ trigger.count }}}'
