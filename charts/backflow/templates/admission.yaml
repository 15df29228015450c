{{- if .Values.admission.enabled }}
{{- $name := include "backflow.name" . -}}
apiVersion: v1
kind: Service
{{ include "backflow.metadata" (list . "-admission") }}
spec:
  selector:
    {{- include "backflow.selector" . | nindent 4 }}
  ports:
  - {name: admission, port: 443, targetPort: admission}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "backflow.labels" . | nindent 4 }}
  {{- if not .Values.admission.secretName }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}-admission
  {{- end }}
webhooks:
- name: submitter.backflow.dev
  admissionReviewVersions: [v1]
  # It only takes notes, so a hub that is down must not block a request.
  failurePolicy: Ignore
  sideEffects: NoneOnDryRun
  timeoutSeconds: 2
  clientConfig:
    service:
      name: {{ $name }}-admission
      namespace: {{ .Release.Namespace | quote }}
      path: /commitrequests
    {{- if .Values.admission.secretName }}
    caBundle: {{ b64enc .Values.admission.caBundle }}
    {{- end }}
  rules:
  - apiGroups: [configbutler.ai]
    apiVersions: [v1alpha3]
    operations: [CREATE]
    resources: [commitrequests]
{{- end }}
