package main

import (
	"fmt"
	"time"

	"filippo.io/age"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

const (
	folderSize    = 3000
	generatedEdit = "one edit among 3,000"
)

// deployment returns about 1 KB of YAML, written as a person would.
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

func deploymentObject(i int) *unstructured.Unstructured {
	return mustGet(fleet.Objects(deployment(i)))[0]
}

func (b *bench) createDeployments(count int) {
	concurrently(count, func(i int) error { return b.cluster.Create(b.ctx, deploymentObject(i)) })
}

func (b *bench) setImage(i int, tag string) error { return b.setImageIn(namespace, i, tag) }

func (b *bench) setImageIn(namespace string, i int, tag string) error {
	name := fmt.Sprint("app-", i)
	image := "registry.example.com/shop/" + name + ":" + tag
	patch := fmt.Appendf(nil, `{"spec":{"template":{"spec":{"containers":[{"name":"main","image":%q}]}}}}`, image)
	deployments := b.cluster.Clientset.AppsV1().Deployments(namespace)
	_, err := deployments.Patch(b.ctx, name, types.StrategicMergePatchType, patch, metav1.PatchOptions{})
	return err
}

// medianImageEdit is medianEdit for setting an image tag, in another Deployment each time.
func (b *bench) medianImageEdit(tag string) time.Duration {
	return b.medianEdit(func(i int) { must(b.setImage(i, tag)) })
}

// editBurst sets an image tag in 1,000 Deployments. It returns the time from the last edit to the last push.
func (b *bench) editBurst(tag string) time.Duration {
	const edits = 1000
	concurrently(edits, func(i int) error { return b.setImage(i*3, tag) })
	sent := time.Now()
	b.awaitGit(func() bool { return countFilesWithTag(b.repo, tag) == edits })
	return b.lastPush.Load().Sub(sent)
}

// benchFolder measures the first mirror of a large folder, one edit in it, and bursts of edits.
func benchFolder(b *bench) {
	b.start()
	b.createDeployments(folderSize)
	b.report("first mirror of 3,000 Deployments", seconds(b.mirrorDeployments()), seconds(2800*time.Millisecond))
	b.expectFiles(folderSize)
	b.report(generatedEdit, milliseconds(b.medianImageEdit("1.0.1")), milliseconds(140*time.Millisecond))

	b.report("burst of 1,000 edits, window 0s: a commit each", seconds(b.editBurst("2.0.0")), seconds(2*time.Second))
	b.report("peak memory through all that", b.peakMemory(), mebibytes(115))
	b.setWindow("5s")
	must(b.cluster.AwaitReady(b.ctx, "GitProvider", namespace, "git"))
	b.report("burst of 1,000 edits, window 5s", seconds(b.editBurst("3.0.0")), seconds(7*time.Second))
}

// benchSecrets measures the first mirror of Secrets, which are sealed.
func benchSecrets(b *bench) {
	const secrets = 1000
	b.start()
	concurrently(secrets, func(i int) error {
		return b.cluster.Create(b.ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("app-", i)},
			StringData: map[string]string{"username": fmt.Sprint("user-", i), "password": fmt.Sprintf("%032d", i)},
		})
	})
	recipient := mustGet(age.GenerateX25519Identity()).Recipient()
	encryption := fmt.Sprintf("encryption: {age: {enabled: true, recipients: {publicKeys: [%s]}}}", recipient)
	// The selector leaves out the Secret with the Git password.
	const rule = "{resources: [secrets], objectSelector: {matchExpressions: [{key: hub, operator: DoesNotExist}]}}"
	took := b.mirror(encryption, rule)
	// The folder has a .sops.yaml too.
	b.expectFiles(secrets + 1)
	b.report("first mirror of 1,000 Secrets", seconds(took), seconds(3*time.Second))
}
