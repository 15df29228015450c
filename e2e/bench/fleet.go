package main

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

func member(i int) string { return fmt.Sprintf("cluster-%d", i) }

func setting(cluster, i int, value string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: member(cluster), Name: fmt.Sprint("setting-", i)},
		Data: map[string]string{"value": value, "owner": member(cluster), "notes": strings.Repeat(fmt.Sprintf("line %d of cluster %d\n", i, cluster), 10)}}
}

// mirrorFleet gives each provider a namespace of the one API server, with a window of 1s.
// It returns the time from the hub's start to the last push.
func (b *bench) mirrorFleet(clusters, objects int) time.Duration {
	b.start()
	b.hub.Terminate()
	b.setWindow("1s")
	concurrently(clusters, func(i int) error {
		b.apply(`
apiVersion: v1
kind: Namespace
metadata: {name: %[1]s}
---
apiVersion: configbutler.ai/v1alpha3
kind: GitTarget
metadata: {name: %[1]s, namespace: bench}
spec: {providerRef: {name: git}, clusterProviderRef: {name: %[1]s}, branch: main, path: clusters/%[1]s, allowedSourceNamespaces: {names: [%[1]s]}}
---
apiVersion: configbutler.ai/v1alpha3
kind: WatchRule
metadata: {name: %[1]s, namespace: bench}
spec: {targetRef: {name: %[1]s}, rules: [{resources: [configmaps], sourceNamespace: %[1]s}]}`, member(i))
		return b.hub.Join(b.ctx, member(i), b.cluster.Kubeconfig(b.cluster.Token(fleet.Admin)))
	})
	concurrently(clusters*objects, func(i int) error { return b.cluster.Create(b.ctx, setting(i/objects, i%objects, "first")) })

	started := time.Now()
	b.startHub()
	for i := range clusters {
		must(b.cluster.AwaitReady(b.ctx, "WatchRule", namespace, member(i)))
	}
	b.expectFiles(clusters * objects)
	return b.pushed.Load().Sub(started)
}

// editFleet makes one edit in every cluster. It returns the times to the last push from the first
// edit and from the last, and the number of pushes.
func (b *bench) editFleet(clusters int) (whole, tail time.Duration, pushes int64) {
	before, pushesBefore, started := b.commits(), b.pushes.Load(), time.Now()
	concurrently(clusters, func(i int) error { return b.cluster.Update(b.ctx, setting(i, 0, "second")) })
	sent := time.Now()
	b.awaitCommits(before + clusters)
	return b.pushed.Load().Sub(started), b.pushed.Load().Sub(sent), b.pushes.Load() - pushesBefore
}

func benchFleet(b *bench) {
	b.report("50 clusters of 20 objects, start to last push", seconds(b.mirrorFleet(50, 20)), "under 6 s")
	took, _, _ := b.editFleet(50)
	b.report("one edit in each of them", seconds(took), "under 2.5 s")
	b.report("CPU time for both", seconds(b.cpuTime()), "under 7 s")
}
