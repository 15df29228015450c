{{- if .Values.clusterRole }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: store-{{ .Release.Name }}
rules:
- {apiGroups: [store.example.com], resources: [trinkets], verbs: [get]}
{{- end }}
