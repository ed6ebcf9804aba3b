{{- $secrets := "/run/secrets/cardtable" }}
{{- $scheme := .Values.tlsSecretName | empty | ternary "HTTP" "HTTPS" }}
{{- $own := dict
  "REDIS_URL_FILE" (printf "%s/redis-url" $secrets)
  "API_KEYS_FILE" (printf "%s/api-keys" $secrets)
  "TOKEN_SECRET_FILE" (printf "%s/token-secret" $secrets)
  "HTTP_PORT" "8080"
  "GRPC_PORT" "50051"
  "METRICS_PORT" "9090"
  "SHUTDOWN_DELAY" (printf "%vs" .Values.shutdownDelaySeconds)
  "SHUTDOWN_GRACE" (printf "%vs" .Values.shutdownGraceSeconds) }}
{{- if .Values.settings.WEBHOOKS }}
{{- $_ := set $own "WEBHOOK_SECRETS_FILE" (printf "%s/webhook-secrets" $secrets) }}
{{- end }}
{{- if (.Values.archive).enabled }}
{{- $_ := set $own "ARCHIVE_URL_FILE" (printf "%s/archive-url" $secrets) }}
{{- end }}
{{- if .Values.tlsSecretName }}
{{- $_ := set $own "TLS_CERT" "/run/secrets/tls/tls.crt" }}
{{- $_ := set $own "TLS_KEY" "/run/secrets/tls/tls.key" }}
{{- end }}
{{- range $name, $_ := .Values.settings }}
{{- if or (hasKey $own $name) (hasKey $own (printf "%s_FILE" $name)) }}
{{- fail (printf "settings.%s is the chart's to set: see its values.yaml" $name) }}
{{- end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cardtable.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      {{- include "cardtable.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "cardtable.selector" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      # A Service named cardtable-grpc would otherwise set CARDTABLE_GRPC_PORT to tcp://….
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: {{ add .Values.shutdownGraceSeconds 5 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "cardtable.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: cardtable
          image: {{ printf "%s:%v" (required "Set image.repository to where you pushed the image" .Values.image.repository) (.Values.image.tag | default .Chart.AppVersion) | quote }}
          env:
            {{- range $name, $value := merge $own .Values.settings }}
            - name: CARDTABLE_{{ $name }}
              {{- /* As JSON, a large number gets no exponent, and IDENTITY_PROVIDERS can be a list. */}}
              value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9090 }
          startupProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 1
            failureThreshold: 60
          # Not /readyz, since restarting a replica does not mend Redis.
          livenessProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 2
            timeoutSeconds: 3
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: secrets, mountPath: {{ $secrets }}, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.tlsSecretName }}
            - { name: tls, mountPath: /run/secrets/tls, readOnly: true }
            {{- end }}
      volumes:
        - name: secrets
          secret:
            secretName: {{ .Values.secretName | quote }}
        - name: tmp
          emptyDir: {}
        {{- if .Values.tlsSecretName }}
        - name: tls
          secret:
            secretName: {{ .Values.tlsSecretName | quote }}
        {{- end }}
