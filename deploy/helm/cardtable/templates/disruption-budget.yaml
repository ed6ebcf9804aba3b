apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "cardtable.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ .Values.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "cardtable.selector" . | nindent 6 }}
