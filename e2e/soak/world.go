package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"filippo.io/age"
	"golang.org/x/sync/errgroup"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// source is a cluster, which the hub reaches through a relay.
type source struct {
	*fleet.Cluster
	relay *relay
	// account counts the credentials that it has been given.
	account int
}

// target is one ClusterProvider, and the namespace and the folder of the same name.
type target struct {
	name, prune string
	source      *source
}

// world is a sharded hub with attribution, two sources and a repository.
type world struct {
	*fleet.Fleet
	ctx    context.Context
	seed   uint64
	binary string

	home       *fleet.Cluster
	east, west *source
	targets    []target
	repo       *fleet.Repo
	remote     remoteFaults
	key        *age.X25519Identity
	journal    *journal

	installed *fleet.Hub
	flags     []string
	// audit spreads the audit events over the replicas, as a Service would.
	audit    *relay
	replicas [3]*fleet.Hub

	// notes are the commits that a person pushed, and did not rewind. The person's lock guards them.
	notes []string
	locks sync.Map
	diary bytes.Buffer
}

func (w *world) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(w.seed, stream)) }

const widgets = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

const readers = `
apiVersion: v1
kind: Namespace
metadata: {name: readers}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: readers}
roleRef: {kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: "system:serviceaccounts:readers"}]
`

const mirror = `
apiVersion: configbutler.ai/v1alpha3
kind: ClusterProvider
metadata: {name: %[1]s}
spec: {kubeConfig: {secretRef: {name: %[2]s}}, allowedNamespaces: {names: [default]}, allowSourceNamespaceOverride: true, attribution: {auditRoute: %[2]s}}
---
apiVersion: configbutler.ai/v1alpha3
kind: GitTarget
metadata: {name: %[1]s, namespace: default}
spec:
  providerRef: {name: git}
  clusterProviderRef: {name: %[1]s}
  branch: main
  path: %[1]s
  prune: {mode: %[3]s}
  allowedSourceNamespaces: {names: [%[1]s]}
  encryption: {age: {enabled: true, recipients: {publicKeys: [%[4]s]}}}
---
apiVersion: configbutler.ai/v1alpha3
kind: WatchRule
metadata: {name: %[1]s, namespace: default}
spec: {targetRef: {name: %[1]s}, rules: [{resources: [configmaps, secrets, widgets], sourceNamespace: %[1]s}]}
`

func (w *world) start() (err error) {
	if err := errors.Join(w.startClusters(), w.startRemote()); err != nil {
		return err
	}
	if w.key, err = age.GenerateX25519Identity(); err != nil {
		return err
	}
	w.targets = []target{{"east-a", "OnEvent", w.east}, {"east-b", "Always", w.east}, {"east-c", "Never", w.east}, {"west-a", "OnEvent", w.west}, {"west-b", "Always", w.west}}
	for _, s := range []*source{w.east, w.west} {
		err = errors.Join(err, w.apply(s.Cluster, widgets+"---"+readers), w.rotateSource(s))
	}
	for _, t := range w.targets {
		err = errors.Join(err, w.apply(t.source.Cluster, "apiVersion: v1\nkind: Namespace\nmetadata: {name: "+t.name+"}"),
			w.apply(w.home, fmt.Sprintf(mirror, t.name, t.source.Name, t.prune, w.key.Recipient())))
	}
	if err := errors.Join(err, w.startReplica(0), w.startReplica(1)); err != nil {
		return err
	}
	for _, t := range w.targets {
		err = errors.Join(err, w.home.AwaitReady(w.ctx, "WatchRule", "default", t.name))
	}
	return err
}

func (w *world) startClusters() error {
	audit, err := w.NewAudit(w.binary)
	if err != nil {
		return err
	}
	w.audit, w.east, w.west = newRelay(w.ctx), &source{}, &source{}
	var starting errgroup.Group
	for name, s := range map[string]*source{"east": w.east, "west": w.west} {
		starting.Go(func() (err error) {
			if s.Cluster, err = audit.StartCluster(w.ctx, fleet.ClusterOptions{Name: name}, w.audit.address); err == nil {
				s.relay = newRelay(w.ctx)
				s.relay.route(0, strings.TrimPrefix(s.Config("").Host, "https://"))
			}
			return err
		})
	}
	if w.home, err = w.StartCluster(w.ctx, fleet.ClusterOptions{Name: "home"}); err == nil {
		w.installed, err = w.home.InstallHub(w.ctx, w.binary)
	}
	valkey := fleet.FreeAddress()
	_, port, _ := net.SplitHostPort(valkey)
	_, noValkey := w.Run("valkey", nil, "valkey-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", fleet.ValkeyPassword)
	w.flags = append(audit.HubFlags, "--sharding", "--redis-addr", valkey, "--redis-insecure")
	return errors.Join(starting.Wait(), err, noValkey)
}

func (w *world) startRemote() (err error) {
	if w.repo, err = w.Git.NewRepo("soak"); err != nil {
		return err
	}
	// The log of the branch lets the oracle see also the commits that were rewound.
	_, err = w.repo.Git("config", "core.logAllRefUpdates", "true")
	w.repo.Intercept(w.remote.intercept)
	window := []string{"0s", "300ms", "2s"}[w.seed%3]
	return errors.Join(err, w.repo.Commit("main", map[string]string{"notes/first.md": "first\n"}), w.giveGitUser(), w.apply(w.home, fmt.Sprintf(`
apiVersion: configbutler.ai/v1alpha3
kind: GitProvider
metadata: {name: git, namespace: default}
spec: {url: %q, secretRef: {name: git}, allowedBranches: [main], push: {commitWindow: %s}}`, w.repo.URL, window)))
}

// apply outlasts an API server's restart.
func (w *world) apply(c *fleet.Cluster, manifests string) error {
	return fleet.Await(w.ctx, 2*time.Minute, func() error { return fleet.ApplyYAML(w.ctx, c, manifests) })
}

// startReplica tries again, as a kubelet would: a hub exits if its own cluster is down when it starts.
func (w *world) startReplica(i int) (err error) {
	address := fleet.FreeAddress()
	w.replicas[i] = w.installed.Replica(fmt.Sprint("replica-", i))
	w.audit.route(i, address)
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline) && w.ctx.Err() == nil; time.Sleep(time.Second) {
		if err = w.replicas[i].Start(w.ctx, slices.Concat(w.flags, []string{"--audit-bind-address", address})...); err == nil || w.replicas[i].Alive() == nil {
			break
		}
	}
	return err
}

// keepEvidence copies the repository and the logs, which go with the fleet.
func (w *world) keepEvidence() error {
	dir := filepath.Join(fleet.Root(), "bin", fmt.Sprint("soak-", w.seed))
	logs, _ := filepath.Glob(filepath.Join(w.Dir, "replica-*.log"))
	err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700), exec.Command("cp", append(append([]string{"-R", w.repo.Dir}, logs...), dir)...).Run(),
		os.WriteFile(filepath.Join(dir, "faults.txt"), w.diary.Bytes(), 0o600), os.WriteFile(filepath.Join(dir, "writes.txt"), []byte(w.journal.String()), 0o600))
	return errors.Join(fmt.Errorf("the repository, the logs, the faults and the writes are in %s", dir), err)
}
