id: new_order
namespace: shop
description: Runs once for each file that lands in the bucket "orders".

triggers:
  - id: arrived
    type: minio.Trigger
    endpoint: "{{ envs.minio_url }}"
    accessKeyId: admin
    secretKeyId: "{{ secret('MINIO_PASSWORD') }}"
    bucket: orders
    interval: PT2S

tasks:
  - id: announce
    type: core.log.Log
    message: "{{ trigger.object.key }} has {{ trigger.object.size }} bytes"
