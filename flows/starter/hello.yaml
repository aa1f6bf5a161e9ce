id: hello
namespace: starter
description: |
  Runs once for each request to its webhook. Try it with:
  curl -d '{"name": "Ada"}' http://127.0.0.1:8080/api/v1/executions/webhook/starter/hello/try-me

inputs:
  - id: name
    type: STRING
    defaults: world

triggers:
  - id: request
    type: core.trigger.Webhook
    # Whoever knows the key can start this flow. In your own, write "{{ secret('HELLO_KEY') }}".
    key: try-me
    inputs:
      name: "{{ trigger.body.name ?? 'world' }}"

tasks:
  - id: greet
    type: core.log.Log
    message: Hello, {{ inputs.name }}!
