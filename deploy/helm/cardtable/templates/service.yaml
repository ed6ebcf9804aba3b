apiVersion: v1
kind: Service
metadata:
  {{- include "cardtable.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  ipFamilyPolicy: {{ .Values.service.ipFamilyPolicy }}
  selector:
    {{- include "cardtable.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 8080
      targetPort: http
    - name: grpc
      port: 50051
      targetPort: grpc
      {{- if not .Values.tlsSecretName }}
      appProtocol: kubernetes.io/h2c
      {{- end }}
