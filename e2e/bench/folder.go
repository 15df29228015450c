package main

import (
	"fmt"
	"strings"
	"time"

	"filippo.io/age"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

const (
	folderSize    = 3000
	generatedEdit = "one edit among 3,000"
)

// deployment is about 1 KB, written as a person would.
func deployment(i int) string {
	return fmt.Sprintf(`# Service number %[1]d.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%[1]d
  namespace: bench
  labels: {app.kubernetes.io/name: app-%[1]d, app.kubernetes.io/part-of: shop, team: payments}
  annotations:
    example.com/runbook: https://example.com/runbooks/app-%[1]d
spec:
  replicas: 2 # one for each zone
  selector:
    matchLabels: {app.kubernetes.io/name: app-%[1]d}
  template:
    metadata:
      labels: {app.kubernetes.io/name: app-%[1]d}
    spec:
      containers:
        - name: main
          image: registry.example.com/shop/app-%[1]d:1.0.0
          args: ["--listen=:8080", "--log-format=json"]
          env:
            - {name: DATABASE_HOST, value: db-%[1]d.example.com}
            - {name: QUEUE_NAME, value: orders-%[1]d}
            - {name: LOG_LEVEL, value: info}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /ready, port: http}
          resources:
            requests: {cpu: 0.1, memory: 128Mi}
            limits: {memory: 256Mi}
`, i)
}

func (b *bench) createDeployments(count int) {
	concurrently(count, func(i int) error { return b.cluster.Create(b.ctx, need(fleet.Objects(deployment(i)))[0]) })
}

func (b *bench) setImage(i int, tag string) error {
	patch := fmt.Appendf(nil, `{"spec":{"template":{"spec":{"containers":[{"name":"main","image":"registry.example.com/shop/app-%d:%s"}]}}}}`, i, tag)
	_, err := b.cluster.Clientset.AppsV1().Deployments(namespace).Patch(b.ctx, fmt.Sprint("app-", i), types.StrategicMergePatchType, patch, metav1.PatchOptions{})
	return err
}

func benchFolder(b *bench) {
	b.start()
	b.createDeployments(folderSize)
	b.report("first mirror of 3,000 Deployments", seconds(b.mirror("live", "", "{resources: [deployments]}")), seconds(2800*time.Millisecond))
	b.expectFiles(folderSize)
	b.report(generatedEdit, milliseconds(b.medianEdit(func(i int) { must(b.setImage(i, "1.0.1")) })), milliseconds(140*time.Millisecond))

	burst := func(tag string) time.Time {
		concurrently(1000, func(i int) error { return b.setImage(i*3, tag) })
		sent := time.Now()
		b.awaitGit(func() bool {
			found, _ := b.repo.Git("grep", "--files-with-matches", ":"+tag, "main")
			return strings.Count(found, "\n") == 1000
		})
		return sent
	}
	sent := burst("2.0.0")
	b.report("burst of 1,000 edits, window 0s: a commit each", seconds(b.pushed.Load().Sub(sent)), seconds(2*time.Second))
	b.report("peak memory through all that", b.peakMemory(), mebibytes(115))
	b.setWindow("5s")
	must(b.cluster.AwaitReady(b.ctx, "GitProvider", namespace, "git"))
	sent = burst("3.0.0")
	b.report("burst of 1,000 edits, window 5s", seconds(b.pushed.Load().Sub(sent)), seconds(7*time.Second))
}

func benchSecrets(b *bench) {
	b.start()
	concurrently(1000, func(i int) error {
		return b.cluster.Create(b.ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("app-", i)},
			StringData: map[string]string{"username": fmt.Sprint("user-", i), "password": fmt.Sprintf("%032d", i)}})
	})
	encryption := fmt.Sprintf("encryption: {age: {enabled: true, recipients: {publicKeys: [%s]}}}", need(age.GenerateX25519Identity()).Recipient())
	took := b.mirror("live", encryption, "{resources: [secrets], objectSelector: {matchExpressions: [{key: hub, operator: DoesNotExist}]}}")
	b.expectFiles(1000 + 1)
	b.report("first mirror of 1,000 Secrets", seconds(took), seconds(3*time.Second))
}
