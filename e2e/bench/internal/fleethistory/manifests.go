package fleethistory

// These formats are the parts of the objects' files.
const (
	header = `apiVersion: %s
kind: %s
metadata:
  name: %s
  namespace: %s
  labels:
    app.kubernetes.io/name: %[3]s
    app.kubernetes.io/part-of: %[4]s
  annotations:
    example.com/runbook: https://example.com/runbooks/%[4]s/%[3]s
`
	replicated = `spec:
  replicas: %d
  selector:
    matchLabels:
      app.kubernetes.io/name: %s
`
	podTemplate = `template:
  metadata:
    labels:
      app.kubernetes.io/name: %s
  spec:
    containers:
    - name: main
      args:
      - --listen=:8080
      - --log-format=json
      env:
      - name: DATABASE_HOST
        value: db.%s.example.com
      - name: POOL_SIZE
        value: "%d"
      - name: LOG_LEVEL
        value: info
      image: %s
      ports:
      - name: http
        containerPort: 8080
      readinessProbe:
        httpGet:
          path: /ready
          port: http
      resources:
        limits:
          memory: 256Mi
        requests:
          cpu: 100m
          memory: 128Mi`
	service = `spec:
  ports:
  - name: http
    port: %d
    targetPort: http
  selector:
    app.kubernetes.io/name: %s
`
	configMap = `data:
  banner: Welcome to %s
  currency: EUR
  retries: "3"
  timeout: %dms
`
	ingress = `spec:
  rules:
  - host: %s-%d.example.com
    http:
      paths:
      - backend:
          service:
            name: web
            port:
              name: http
        path: /
        pathType: Prefix
`
	role = `rules:
- apiGroups:
  - ""
  resourceNames:
  - settings-%d
  resources:
  - configmaps
  verbs:
  - get
`
	// encrypted has the form of a SOPS file. No key opens it.
	encrypted = `data:
  password: ENC[AES256_GCM,data:%s,iv:%[1]s,tag:AAAAAAAAAAAAAAAAAAAAAA==,type:str]
sops:
  age:
  - recipient: age1example
    enc: %[1]s
  lastmodified: "2026-01-01T00:00:00Z"
  mac: ENC[AES256_GCM,data:%[1]s,iv:%[1]s,tag:AAAAAAAAAAAAAAAAAAAAAA==,type:str]
  encrypted_regex: ^(data|stringData)$
  version: 3.13.3
`
)
