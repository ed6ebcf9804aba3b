image:
  # Required: where you pushed the image that deploy/Dockerfile builds.
  repository: ""
  # The chart's appVersion, if empty.
  tag: ""
  pullSecrets: []

# A Secret of yours with the keys redis-url, api-keys and token-secret, and webhook-secrets if
# `settings` has WEBHOOKS. All its keys are files in /run/secrets/cardtable, so it can also hold
# what the Redis URL names, such as a CA certificate.
secretName: cardtable

archive:
  # Move ended tables to a PostgreSQL of yours, whose URL is the Secret's key archive-url.
  # They are still erased after 7 days, unless `settings` has a RETENTION, such as forever.
  enabled: false

# A kubernetes.io/tls Secret, to serve TLS on both ports.
tlsSecretName: ""

# Any others of docs/settings.md, without CARDTABLE_. For example, COMMIT_WAIT: replica
settings: {}
# More variables, as a container takes them. For example, OTEL_EXPORTER_OTLP_ENDPOINT.
extraEnv: []

# The delay must be long enough for every proxy to hear that a pod is going.
shutdownDelaySeconds: 5
shutdownGraceSeconds: 20

autoscaling:
  enabled: true
  minReplicas: 3
  maxReplicas: 12
  cpuPercent: 60
# If autoscaling is not enabled.
replicas: 3
maxUnavailable: 1

resources:
  requests:
    cpu: "1"
    memory: 512Mi
  limits:
    memory: 1Gi

service:
  type: ClusterIP
  # The image listens on IPv4 and IPv6. A cluster with only one of them uses that one.
  ipFamilyPolicy: PreferDualStack
  annotations: {}

# HAProxy in front of the replicas, as the Service NAME-balancer. It serves every protocol on port
# 8080, and keeps each table's calls on one replica, which saves the replicas CPU.
balancer:
  enabled: false
  # Version 3.0 or later, or the balancer's pods would choose different replicas for a table.
  image: haproxy:3.0-alpine
  replicas: 2
  # A kubernetes.io/tls Secret, to serve TLS. It speaks to the replicas without TLS.
  tlsSecretName: ""
  clusterDomain: cluster.local
  # IPv4 and IPv6. Where the kernel has no IPv6, use ":8080".
  listen: ":::8080"
  resources:
    requests:
      cpu: 500m
      memory: 256Mi
  service:
    type: ClusterIP
    annotations: {}

# For the Prometheus operator. Metrics are on each pod's port 9090, and not in the Service.
podMonitor:
  enabled: false
  labels: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
