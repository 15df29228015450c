package main

import (
	"fmt"
	"time"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// tenant is a namespace that mirrors its own Deployments into its own repository.
type tenant struct {
	*bench
	name string
	repo *fleet.Repo
}

func (b *bench) newTenant(name string, deployments int) tenant {
	t := tenant{bench: b, name: name, repo: mustGet(b.fleet.Git.NewRepo(name))}
	b.apply(`
apiVersion: v1
kind: Namespace
metadata: {name: %[1]s}
---
apiVersion: v1
kind: Secret
metadata: {name: git, namespace: %[1]s}
stringData: {password: %[2]s}`, name, b.fleet.Git.Password)
	concurrently(deployments, func(i int) error {
		obj := deploymentObject(i)
		obj.SetNamespace(name)
		return b.cluster.Create(b.ctx, obj)
	})
	return t
}

// mirrorTo makes a GitProvider, a target and a rule that are named like a branch. It waits for none of them.
func (t tenant) mirrorTo(branch string) {
	t.apply(`
apiVersion: configbutler.ai/v1alpha3
kind: GitProvider
metadata: {name: %[2]s, namespace: %[1]s}
spec: {url: %[3]q, secretRef: {name: git}, allowedBranches: [%[2]s], push: {commitWindow: 0s}}
---
apiVersion: configbutler.ai/v1alpha3
kind: GitTarget
metadata: {name: %[2]s, namespace: %[1]s}
spec: {providerRef: {name: %[2]s}, clusterProviderRef: {name: bench}, branch: %[2]s, path: live}
---
apiVersion: configbutler.ai/v1alpha3
kind: WatchRule
metadata: {name: %[2]s, namespace: %[1]s}
spec: {targetRef: {name: %[2]s}, rules: [%[4]s]}`, t.name, branch, t.repo.URL, deploymentsRule)
}

func (t tenant) awaitMirror(branch string) {
	must(t.cluster.AwaitReady(t.ctx, "WatchRule", t.name, branch))
}

// awaitTag waits until the branch main has an image tag in so many files. It searches only a new head.
func (t tenant) awaitTag(tag string, files int) {
	var searched string
	var found int
	must(fleet.Await(t.ctx, 5*time.Minute, func() error {
		// More frequent checks would take the cores from what is measured.
		time.Sleep(500 * time.Millisecond)
		if head := t.repo.Head("main"); head != searched {
			searched, found = head, countFilesWithTag(t.repo, tag)
		}
		if found != files {
			return fmt.Errorf("%d of %d files of %s have the tag %s", found, files, t.name, tag)
		}
		return nil
	}))
}
