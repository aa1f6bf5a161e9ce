id: copy_s3_to_azure
namespace: blueprints
description: |
  Mirror new and changed S3 objects into an Azure container.
  Objects of any size are streamed, eight at a time, and the versions of one key in order.
  Set ENV_BUCKET, ENV_CONTAINER and the secret AZURE_STORAGE, a connection string.

concurrency: { limit: 1, key: "{{ trigger.object.key }}", total: 8 }

triggers:
  - id: changed
    type: aws.s3.Trigger
    bucket: "{{ envs.bucket }}"
    prefix: shared/
    ignoreEmpty: false
    allowConcurrent: true

tasks:
  - id: copy
    type: azure.storage.blob.Upload
    connectionString: "{{ secret('AZURE_STORAGE') }}"
    container: "{{ envs.container }}"
    name: "{{ trigger.object.key }}"
    from: "{{ trigger.object.uri }}"
    retry: { type: exponential, interval: PT5S, maxInterval: PT5M, maxAttempts: 8 }
