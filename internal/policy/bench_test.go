package policy

import "testing"

const typicalDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop, labels: {app: api, team: shop}}
spec:
  replicas: 3
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      serviceAccountName: api
      containers:
      - name: api
        image: ghcr.io/shop/api:1.2.3
        ports: [{name: http, containerPort: 8080}]
        env:
        - {name: MODE, value: production}
        - {name: LEVEL, valueFrom: {configMapKeyRef: {name: settings, key: level}}}
        resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
        readinessProbe: {httpGet: {path: /ready, port: http}}
        volumeMounts: [{name: settings, mountPath: /etc/api}]
      volumes: [{name: settings, configMap: {name: settings}}]
`

// BenchmarkChecks judges a Deployment that breaks four rules of the restricted level.
func BenchmarkChecks(b *testing.B) {
	o := objectOf(b, typicalDeployment)
	folder := folderOf(b,
		inShop("v1", "ServiceAccount", "api", ""), inShop("v1", "ConfigMap", "settings", "data: {level: a}"))
	for name, c := range conformanceCases() {
		checks := checksOf(b, c.options)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				checks.Judge(b.Context(), o, folder)
			}
		})
	}
	b.Run("defaults", func(b *testing.B) {
		for b.Loop() {
			o.WithDefaults(folder)
		}
	})
}
