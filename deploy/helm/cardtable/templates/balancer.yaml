{{- if (.Values.balancer).enabled }}
{{- if .Values.tlsSecretName }}
{{- fail "The balancer speaks to the replicas without TLS: set balancer.tlsSecretName in place of tlsSecretName" }}
{{- end }}
{{- $balancer := .Values.balancer }}
{{- $name := include "cardtable.name" . | trunc 54 }}
{{- $config := .Files.Get "haproxy.cfg" }}
{{- $most := .Values.autoscaling.enabled | ternary .Values.autoscaling.maxReplicas .Values.replicas }}
# Its name has the address of every replica. HAProxy checks for itself which of them are ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-replicas
  labels:
    {{- include "cardtable.selector" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "cardtable.selector" . | nindent 4 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "cardtable.balancer.metadata" . | nindent 2 }}
data:
  haproxy.cfg: {{ toJson $config }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cardtable.balancer.metadata" . | nindent 2 }}
spec:
  replicas: {{ $balancer.replicas }}
  selector:
    matchLabels:
      {{- include "cardtable.balancer.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "cardtable.balancer.selector" . | nindent 8 }}
      annotations:
        checksum/config: {{ sha256sum $config }}
    spec:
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
              {{- include "cardtable.balancer.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: haproxy
          image: {{ $balancer.image | quote }}
          env:
            - name: REPLICAS
              value: {{ $name }}-replicas.{{ .Release.Namespace }}.svc.{{ $balancer.clusterDomain }}
            # During a rollout, the pods that are stopping still have their addresses.
            - name: MOST_REPLICAS
              value: {{ add (mul $most 2) 2 | quote }}
            - name: LISTEN
              value: {{ $balancer.listen | quote }}
            {{- if $balancer.tlsSecretName }}
            - name: TLS_PEM
              value: /run/secrets/tls/tls.pem
            {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
          readinessProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $balancer.tlsSecretName | empty | ternary "HTTP" "HTTPS" }} }
            periodSeconds: 2
            timeoutSeconds: 3
          lifecycle:
            # It serves on until every proxy has heard that the pod is going.
            preStop:
              exec:
                command: [sleep, {{ .Values.shutdownDelaySeconds | quote }}]
          resources: {{ toJson $balancer.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: config, mountPath: /usr/local/etc/haproxy, readOnly: true }
            {{- if $balancer.tlsSecretName }}
            - { name: tls, mountPath: /run/secrets/tls, readOnly: true }
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ $name }}-balancer
        {{- if $balancer.tlsSecretName }}
        - name: tls
          secret:
            secretName: {{ $balancer.tlsSecretName | quote }}
            # HAProxy looks for a certificate's key under the same name, with .key added.
            items:
              - { key: tls.crt, path: tls.pem }
              - { key: tls.key, path: tls.pem.key }
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "cardtable.balancer.metadata" . | nindent 2 }}
  annotations: {{ toJson $balancer.service.annotations }}
spec:
  type: {{ $balancer.service.type }}
  ipFamilyPolicy: {{ .Values.service.ipFamilyPolicy }}
  selector:
    {{- include "cardtable.balancer.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "cardtable.balancer.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "cardtable.balancer.selector" . | nindent 6 }}
{{- end }}
