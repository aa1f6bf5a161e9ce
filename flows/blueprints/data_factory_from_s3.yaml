id: data_factory_from_s3
namespace: blueprints
description: |
  Run a Data Factory pipeline for each file that lands in S3.
  It signs in as the machine's Azure identity, and cancels a run that takes over two hours.
  Set ENV_BUCKET, ENV_AZURE_SUBSCRIPTION_ID, ENV_ADF_RESOURCE_GROUP and ENV_ADF_FACTORY.

concurrency: { limit: 10 }

triggers:
  - id: arrived
    type: aws.s3.Trigger
    bucket: "{{ envs.bucket }}"
    prefix: landing/
    allowConcurrent: true

tasks:
  - id: ingest
    type: azure.datafactory.CreateRun
    subscriptionId: "{{ envs.azure_subscription_id }}"
    resourceGroupName: "{{ envs.adf_resource_group }}"
    factoryName: "{{ envs.adf_factory }}"
    pipelineName: ingest_file
    parameters:
      key: "{{ trigger.object.key }}"
      size: "{{ trigger.object.size }}"
    timeout: PT2H
