package main

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// writer is a user, and the tool whose name the API server records as the field manager.
type writer struct{ user, tool string }

// storyStep is one write to one object, made in each of some clusters.
type storyStep struct {
	writer
	clusters []*fleet.Cluster
	write    writeFunc
}

type writeFunc func(context.Context, client.Client) error

// story is an ordinary day in the shop. Flux rolls out releases and misses a cluster, and people step in by hand.
func (d *demo) story() []storyStep {
	flux := writer{"system:serviceaccount:flux-system:kustomize-controller", "kustomize-controller"}
	all := []*fleet.Cluster{d.east, d.north, d.west}
	east, north, west := all[:1], all[1:2], all[2:]
	const moreMemory = `{"spec": {"template": {"spec": {"containers":
		[{"name": "worker", "resources": {"limits": {"memory": "1Gi"}}}]}}}}`
	const debugLogs = `{"spec": {"template": {"spec": {"containers":
		[{"name": "web", "env": [{"name": "LOG_LEVEL", "value": "debug"}]}]}}}}`
	return []storyStep{
		{flux, all, apply(deployment("web", "2.3"))},
		{flux, all, apply(deployment("worker", "0.8"))},
		{writer{"dana", "helm"}, all, apply(reportsYAML)},
		{flux, all, apply(deployment("web", "2.4"))},
		{flux, all[:2], apply(deployment("worker", "0.9"))},
		{writer{"dana", "kubectl-edit"}, north, patch(deployment("worker", ""), moreMemory)},
		{writer{fleet.Alice, "kubectl-patch"}, east, patch(deployment("web", ""), `{"spec": {"replicas": 6}}`)},
		{writer{fleet.Bob, "kubectl-set"}, west, patch(deployment("web", ""), debugLogs)},
		{writer{"dana", "kubectl-edit"}, east, patch(reportsYAML, `{"spec": {"schedule": "30 4 * * *"}}`)},
		{writer{fleet.Bob, "kubectl"}, west, remove(reportsYAML)},
	}
}

func deployment(name, tag string) string { return fmt.Sprintf(deploymentYAML, name, tag) }

const deploymentYAML = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: shop}
spec:
  replicas: 3
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      containers:
      - name: %[1]s
        image: "example.com/%[1]s:%[2]s"
        resources: {limits: {memory: 256Mi}}
`

const reportsYAML = `
apiVersion: batch/v1
kind: CronJob
metadata: {name: reports, namespace: shop}
spec:
  schedule: "0 2 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: reports, image: "example.com/reports:3.1"}]
`

// apply applies a manifest server-side, and takes its fields over from other managers, as Flux does.
func apply(manifest string) writeFunc {
	return func(ctx context.Context, c client.Client) error {
		objects, err := fleet.Objects(manifest)
		if err != nil {
			return err
		}
		return c.Apply(ctx, client.ApplyConfigurationFromUnstructured(objects[0]), client.ForceOwnership)
	}
}

// patch sends a strategic merge patch to the object that a manifest names.
func patch(manifest, body string) writeFunc {
	return func(ctx context.Context, c client.Client) error {
		objects, err := fleet.Objects(manifest)
		if err != nil {
			return err
		}
		return c.Patch(ctx, objects[0], client.RawPatch(types.StrategicMergePatchType, []byte(body)))
	}
}

// remove deletes the object that a manifest names.
func remove(manifest string) writeFunc {
	return func(ctx context.Context, c client.Client) error {
		objects, err := fleet.Objects(manifest)
		if err != nil {
			return err
		}
		return c.Delete(ctx, objects[0])
	}
}

// playStory makes the story's writes. It waits for each step's commits, so that no two steps share one.
func (d *demo) playStory(ctx context.Context) error {
	fmt.Println("\nFlux rolls out some releases, and people change things by hand.")
	for _, step := range d.story() {
		before := d.repo.Head("main")
		for _, cluster := range step.clusters {
			c, err := step.client(cluster)
			if err != nil {
				return err
			}
			if err := step.write(ctx, c); err != nil {
				return fmt.Errorf("writing to %s as %s: %w", cluster.Name, step.user, err)
			}
		}
		for _, cluster := range step.clusters {
			if err := d.awaitCommit(ctx, before, cluster.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w writer) client(cluster *fleet.Cluster) (client.Client, error) {
	config := cluster.Config(cluster.Token(fleet.Admin))
	config.Impersonate = rest.ImpersonationConfig{UserName: w.user, Groups: []string{"system:masters"}}
	c, err := fleet.NewClient(config)
	if err != nil {
		return nil, err
	}
	return client.WithFieldOwner(c, w.tool), nil
}

// awaitCommit waits until a commit after the given one has changed a cluster's folder.
func (d *demo) awaitCommit(ctx context.Context, after, cluster string) error {
	return fleet.Await(ctx, time.Minute, func() error {
		commits, err := d.repo.Git("rev-list", after+"..main", "--", "clusters/"+cluster)
		if err == nil && commits == "" {
			return fmt.Errorf("the change in %s has no commit", cluster)
		}
		return err
	})
}
