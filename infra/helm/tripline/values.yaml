image:
  # Where you pushed the image built from infra/Dockerfile. Required.
  repository: ""
  # The chart's appVersion by default.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

cluster:
  # False runs one node on SQLite, with a volume. True runs several on PostgreSQL, and needs `storage` and `envSecret`.
  enabled: false
  replicas: 3

# The volume of a single node. It stays when the release is uninstalled. Kubernetes refuses later changes to these.
persistence:
  size: 10Gi
  # It must be block storage: SQLite's locks do not work over NFS or SMB.
  storageClass: ""

# s3://BUCKET/PREFIX or az://CONTAINER/PREFIX. Without it a single node keeps files on its volume.
storage: ""

# Flow files, by name. Changes reach a running node without a restart.
flows: {}
# A ConfigMap of your own, in place of `flows`.
flowsConfigMap: ""

# A Secret whose keys become environment variables. A cluster needs TRIPLINE_DATABASE and TRIPLINE_TOKEN in it.
envSecret: ""
# A Secret whose keys are what `secret('NAME')` reads. Changes reach a running node without a restart.
flowSecret: ""
# Further variables, such as TRIPLINE_RETENTION: 90d, or ENV_REGION for `envs.region`.
env: {}

# How long running tasks get to finish when a pod stops.
drainSeconds: 25

# Keeps the pods, and stops the service in them, so that `tripline restore` can run there.
maintenance: false

service:
  type: ClusterIP
  port: 8080

ingress:
  # Set it to make an Ingress.
  host: ""
  className: ""
  annotations: {}
  # The Secret with the host's certificate.
  tlsSecret: ""

serviceAccount:
  # For a cloud identity, such as eks.amazonaws.com/role-arn or azure.workload.identity/client-id.
  annotations: {}

# Scripts run in the pod too, so add what yours need.
resources:
  requests: { cpu: 100m, memory: 256Mi }

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
