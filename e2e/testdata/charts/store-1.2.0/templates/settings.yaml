apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
data:
  greeting: {{ .Values.greeting | quote }}
  legacy: "on"
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-db
stringData:
  password: {{ .Values.db.password | quote }}
---
apiVersion: store.example.com/v1
kind: Trinket
metadata:
  name: {{ .Release.Name }}
spec:
  size: 2
