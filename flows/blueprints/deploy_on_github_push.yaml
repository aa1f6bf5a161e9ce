id: deploy_on_github_push
namespace: blueprints
description: |
  Run a deploy script for each push to main, one at a time.
  The signature is checked, and the commit's message reaches the shell as text, never as a command.
  Set the secret GITHUB_WEBHOOK_SECRET, and put your own commands in the task.

concurrency: { limit: 1 }

triggers:
  - id: pushed
    type: core.trigger.Webhook
    key: github
    signature: { scheme: GITHUB, secret: "{{ secret('GITHUB_WEBHOOK_SECRET') }}" }
    when: "{{ (trigger.body.ref ?? '') == 'refs/heads/main' and not trigger.body.deleted }}"

tasks:
  - id: deploy
    type: scripts.shell.Commands
    timeout: PT15M
    commands:
      - "printf 'Deploying %s: %s\\n' {{ trigger.body.after }} {{ trigger.body.head_commit.message }}"
