package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// benchStandby measures how soon a FleetRestore takes a change to a second cluster, and what it does while idle.
func benchStandby(b *bench) {
	objects := size("OBJECTS", 2000)
	b.start("--allow-restore")
	standby := mustGet(b.fleet.StartCluster(b.ctx, fleet.ClusterOptions{Name: "standby"}))
	must(b.hub.Join(b.ctx, "standby", standby.Kubeconfig(standby.Token(fleet.Admin))))
	must(b.hub.AllowRestore(b.ctx, "standby", standby))
	b.createDeployments(objects)
	b.mirrorDeployments()
	b.expectFiles(objects)

	started := time.Now()
	b.restoreToStandby(5 * time.Minute)
	b.report(fmt.Sprintf("a standby's first restore of %s Deployments", thousands(objects)),
		seconds(time.Since(started)), figure{})

	const runs = 15
	var slowest time.Duration
	typical := median(runs, func(i int) time.Duration {
		// The branch is idle once the push interval has passed.
		time.Sleep(1200 * time.Millisecond)
		took := b.timeToStandby(standby, i%objects, fmt.Sprint("1.1.", i))
		slowest = max(slowest, took)
		return took
	})
	limit := milliseconds(2 * time.Second)
	b.report("one edit among them, from its push to the standby", milliseconds(typical), limit)
	b.report(fmt.Sprintf("the slowest of %d such edits", runs), milliseconds(slowest), limit)

	b.measureIdleStandby(standby)
	// backflow diff fails unless the standby equals the folder.
	b.timeCommand(b.binary, "diff", "--repo", b.repo.Dir, "--branch", "main", "--path", "live",
		"--kubeconfig", standby.KubeconfigPath)
}

// restoreToStandby makes or changes the FleetRestore, and waits until it is Ready.
func (b *bench) restoreToStandby(interval time.Duration) {
	b.apply(`
apiVersion: backflow.dev/v1alpha1
kind: FleetRestore
metadata: {name: standby}
spec:
  source: {namespace: bench, providerRef: {name: git}, branch: main, path: live}
  clusters: [{clusterName: standby}]
  interval: %s
  prune: true`, interval)
	must(b.cluster.AwaitReady(b.ctx, "FleetRestore", "", "standby"))
}

// timeToStandby sets an image tag on the primary. It returns the time from the end of its push until a watch of the
// standby has it.
func (b *bench) timeToStandby(standby *fleet.Cluster, i int, tag string) time.Duration {
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	one := metav1.ListOptions{FieldSelector: fmt.Sprint("metadata.name=app-", i)}
	events := mustGet(standby.Clientset.AppsV1().Deployments(namespace).Watch(ctx, one))
	defer events.Stop()

	sent := time.Now()
	must(b.setImage(i, tag))
	_, err := watchtools.UntilWithoutRetry(ctx, events, func(event watch.Event) (bool, error) {
		deployment, isDeployment := event.Object.(*appsv1.Deployment)
		return isDeployment && strings.HasSuffix(deployment.Spec.Template.Spec.Containers[0].Image, ":"+tag), nil
	})
	arrived := time.Now()
	if err != nil {
		must(fmt.Errorf("the standby did not get the tag %s: %w", tag, err))
	}
	return arrived.Sub(sent.Add(b.awaitPush(sent)))
}

// measureIdleStandby counts what the hub writes in some intervals without a change.
func (b *bench) measureIdleStandby(standby *fleet.Cluster) {
	const interval, intervals = 10 * time.Second, 4
	b.restoreToStandby(interval)
	// The mirror stores its checkpoint of the last edit meanwhile.
	time.Sleep(2 * interval)

	standbyBefore, hubBefore := b.countRequests(standby), b.countRequests(b.cluster)
	pushesBefore, cpuBefore := b.pushes.Load(), b.cpuTime()
	time.Sleep(intervals * interval)
	cpu := b.cpuTime() - cpuBefore
	onStandby, onHub := b.countRequests(standby).since(standbyBefore), b.countRequests(b.cluster).since(hubBefore)

	// A FleetRestore that did nothing would write nothing too.
	if onStandby.sum(isReadOfDeployments) < intervals-1 {
		must(errors.New("the standby was not compared in each interval"))
	}
	if standbyBefore.sum(isWrite) == 0 {
		must(errors.New("the standby's metrics do not show the writes of its first restore"))
	}
	none := count(int64(0))
	b.report(fmt.Sprintf("writes to the standby in %d idle intervals", intervals), count(onStandby.sum(isWrite)), none)
	b.report("writes to the hub's cluster in them", count(onHub.sum(isWrite)), none)
	b.report("pushes in them", count(b.pushes.Load()-pushesBefore), none)
	b.report("the hub's CPU time for each", seconds(cpu/intervals), figure{})
	for where, counts := range map[string]requestCounts{"the standby": onStandby, "the hub's cluster": onHub} {
		for r, n := range counts {
			if isWrite(r) && n > 0 {
				fmt.Printf("  (%s got %d of %s %s)\n", where, n, r.verb, r.resource)
			}
		}
	}
}

func isReadOfDeployments(r request) bool { return r.resource == "deployments" && !isWrite(r) }

// isWrite is also true for a dry run. It is false for the Leases that an API server and a leader renew, and for
// reviews, which only ask.
func isWrite(r request) bool {
	return !slices.Contains([]string{"GET", "LIST", "WATCH"}, r.verb) &&
		r.resource != "leases" && !strings.HasSuffix(r.resource, "reviews")
}
