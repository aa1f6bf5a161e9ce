apiVersion: v2
name: tripline
description: Turns files landing in S3 or Azure, webhooks, Kafka messages and the clock into runs of YAML flows.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
