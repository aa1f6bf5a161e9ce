id: spark_output_folder
namespace: blueprints
description: |
  Join the parts of a Spark output in Azure, once it is complete.
  The folder fires once, with all its parts, when Spark writes _SUCCESS.
  Set ENV_CONTAINER and the secret AZURE_STORAGE, a connection string.

pluginDefaults:
  - type: azure.storage.blob
    values:
      connectionString: "{{ secret('AZURE_STORAGE') }}"
      container: "{{ envs.container }}"

triggers:
  - id: finished
    type: azure.storage.blob.Trigger
    prefix: exports/
    suffix: .json
    completeWhen: _SUCCESS

tasks:
  - id: join
    type: core.storage.Concat
    files: "{{ trigger.objects | jq('.[].uri') }}"
  - id: publish
    type: azure.storage.blob.Upload
    from: "{{ outputs.join.uri }}"
    name: "joined/{{ trigger.object.folderPath | substringAfter('/exports/') }}.jsonl"
