{{- define "cardtable.name" -}}
{{- contains "cardtable" .Release.Name | ternary .Release.Name (printf "%s-cardtable" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "cardtable.selector" -}}
app.kubernetes.io/name: cardtable
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "cardtable.metadata" -}}
name: {{ include "cardtable.name" . }}
labels:
  {{- include "cardtable.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "cardtable.balancer.selector" -}}
app.kubernetes.io/name: cardtable-balancer
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "cardtable.balancer.metadata" -}}
name: {{ include "cardtable.name" . | trunc 54 }}-balancer
labels:
  {{- include "cardtable.balancer.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}
