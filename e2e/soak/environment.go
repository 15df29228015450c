package main

import (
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

// source is a cluster, which the hub reaches through a relay or through its agent.
type source struct {
	*fleet.Cluster
	// relay is nil for the source with the agent.
	relay *relay
	// account counts the credentials that it has been given.
	account int
}

// target is one GitTarget, and the namespace and the folder of the same name.
type target struct {
	name, prune string
	source      *source
}

// environment is a sharded hub with attribution, three sources, a standby and a repository.
type environment struct {
	*fleet.Fleet
	ctx    context.Context
	seed   uint64
	binary string

	hubCluster *fleet.Cluster
	east, west *source
	north      *source
	standby    *fleet.Cluster
	tunnel     tunnel
	targets    []target
	repo       *fleet.Repo
	remote     remoteFaults
	key        *age.X25519Identity
	journal    *journal

	// hub is installed but never started. The replicas are made from it.
	hub      *fleet.Hub
	hubFlags []string
	// audit spreads the audit events over the replicas, as a Service would.
	audit    *relay
	replicas [3]*fleet.Hub

	// notes are the files that a person pushed, and did not rewind. The lock "person" guards them.
	notes []string
	// locks has a key for each object or fault's lock that is in use.
	locks sync.Map
}

// random returns one of the seed's independent sequences: 0 for the faults, 1 to 3 for the users, agentSequence
// or standbySequence.
func (e *environment) random(sequence uint64) *rand.Rand {
	return rand.New(rand.NewPCG(e.seed, sequence))
}

// tryLock takes the lock for an object or for a fault, unless it is in use.
func (e *environment) tryLock(key any) (unlock func(), locked bool) {
	_, taken := e.locks.LoadOrStore(key, true)
	return func() { e.locks.Delete(key) }, !taken
}

const widgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

// readersRBAC lets every ServiceAccount in the namespace readers do anything. The hub reads a source as one of them.
const readersRBAC = `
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

// providerYAML is a format. It takes the provider's name and its source's.
const providerYAML = `
apiVersion: configbutler.ai/v1alpha3
kind: ClusterProvider
metadata: {name: %[1]s}
spec:
  kubeConfig: {secretRef: {name: %[2]s}}
  allowedNamespaces: {names: [default]}
  allowSourceNamespaceOverride: true
  attribution: {auditRoute: %[2]s}
`

// mirrorYAML is a format. It takes a target's name, its provider's name, its prune mode and an age recipient.
const mirrorYAML = `
apiVersion: configbutler.ai/v1alpha3
kind: GitTarget
metadata: {name: %[1]s, namespace: default}
spec:
  providerRef: {name: git}
  clusterProviderRef: {name: %[2]s}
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

func (e *environment) start() (err error) {
	if err := errors.Join(e.startClusters(), e.startRemote()); err != nil {
		return err
	}
	e.key, err = age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	e.targets = []target{
		{name: "east-a", prune: "OnEvent", source: e.east},
		{name: "east-b", prune: "Always", source: e.east},
		{name: "east-c", prune: "Never", source: e.east},
		{name: "west-a", prune: "OnEvent", source: e.west},
		{name: "west-b", prune: "Always", source: e.west},
		{name: "north-a", prune: "OnEvent", source: e.north},
		{name: "north-b", prune: "Always", source: e.north},
	}
	err = e.apply(e.north.Cluster, widgetCRD)
	for _, s := range []*source{e.east, e.west} {
		err = errors.Join(err, e.apply(s.Cluster, widgetCRD+"---"+readersRBAC), e.rotateCredential(s))
	}
	for _, t := range e.targets {
		namespace := "apiVersion: v1\nkind: Namespace\nmetadata: {name: " + t.name + "}"
		err = errors.Join(err, e.apply(t.source.Cluster, namespace), e.apply(e.hubCluster, e.mirrorOf(t)))
	}
	if err := errors.Join(err, e.startReplica(0), e.startReplica(1), e.registerAgent()); err != nil {
		return err
	}
	for _, t := range e.targets {
		err = errors.Join(err, e.hubCluster.AwaitReady(e.ctx, "WatchRule", "default", t.name))
	}
	return errors.Join(err, e.applyFleetRestore())
}

// mirrorOf returns the hub's objects for a target. Each target has a ClusterProvider of its own, so that the replicas
// have several to share out. Those of north use the one that the agent registers.
func (e *environment) mirrorOf(t target) string {
	if t.source == e.north {
		return fmt.Sprintf(mirrorYAML, t.name, t.source.Name, t.prune, e.key.Recipient())
	}
	provider := fmt.Sprintf(providerYAML, t.name, t.source.Name)
	return provider + "---" + fmt.Sprintf(mirrorYAML, t.name, t.name, t.prune, e.key.Recipient())
}

func (e *environment) startClusters() error {
	audit, err := e.NewAudit(e.binary)
	if err != nil {
		return err
	}
	e.audit = newRelay(e.ctx)
	var sources errgroup.Group
	sources.Go(func() (err error) {
		e.east, err = e.startSource(audit, "east")
		return err
	})
	sources.Go(func() (err error) {
		e.west, err = e.startSource(audit, "west")
		return err
	})
	sources.Go(e.startNorth)
	sources.Go(e.startStandby)
	hubErr := e.startHubCluster()
	valkeyAddress, valkeyErr := e.startValkey()
	e.hubFlags = append(audit.HubFlags,
		"--sharding", "--allow-restore", "--redis-addr", valkeyAddress, "--redis-insecure")
	return errors.Join(sources.Wait(), hubErr, valkeyErr)
}

func (e *environment) startSource(audit *fleet.Audit, name string) (*source, error) {
	cluster, err := audit.StartCluster(e.ctx, fleet.ClusterOptions{Name: name}, e.audit.address)
	if err != nil {
		return nil, err
	}
	s := &source{Cluster: cluster, relay: newRelay(e.ctx)}
	s.relay.setBackend(0, strings.TrimPrefix(cluster.Config("").Host, "https://"))
	return s, nil
}

func (e *environment) startHubCluster() (err error) {
	e.hubCluster, err = e.StartCluster(e.ctx, fleet.ClusterOptions{Name: "home"})
	if err != nil {
		return err
	}
	e.hub, err = e.hubCluster.InstallHub(e.ctx, e.binary)
	return err
}

func (e *environment) startValkey() (address string, err error) {
	address = fleet.FreeAddress()
	_, port, _ := net.SplitHostPort(address)
	_, err = e.Run("valkey", nil, "valkey-server",
		"--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", fleet.ValkeyPassword)
	return address, err
}

func (e *environment) startRemote() (err error) {
	e.repo, err = e.Git.NewRepo("soak")
	if err != nil {
		return err
	}
	// The reflog lets the oracle see the commits that were rewound too.
	_, err = e.repo.Git("config", "core.logAllRefUpdates", "true")
	e.repo.Intercept(e.remote.intercept)
	window := []string{"0s", "300ms", "2s"}[e.seed%3]
	gitProvider := fmt.Sprintf(`
apiVersion: configbutler.ai/v1alpha3
kind: GitProvider
metadata: {name: git, namespace: default}
spec: {url: %q, secretRef: {name: git}, allowedBranches: [main], push: {commitWindow: %s}}`, e.repo.URL, window)
	return errors.Join(
		err,
		e.repo.Commit("main", map[string]string{"notes/first.md": "first\n"}),
		e.applyGitSecret(),
		e.apply(e.hubCluster, gitProvider),
	)
}

// apply tries again for long enough to outlast an API server's restart.
func (e *environment) apply(c *fleet.Cluster, manifests string) error {
	return fleet.Await(e.ctx, 2*time.Minute, func() error { return fleet.ApplyYAML(e.ctx, c, manifests) })
}

// startReplica tries again, as a kubelet would: a hub exits if its own cluster is down when it starts.
func (e *environment) startReplica(i int) (err error) {
	auditAddress, agentAddress := fleet.FreeAddress(), fleet.FreeAddress()
	e.replicas[i] = e.hub.Replica(fmt.Sprint("replica-", i))
	e.audit.setBackend(i, auditAddress)
	e.tunnel.relay.setBackend(i, agentAddress)
	flags := slices.Concat(e.hubFlags, []string{
		"--audit-bind-address", auditAddress,
		"--agent-bind-address", agentAddress,
		"--agent-cert-path", e.tunnel.listener.CertDir,
	})
	deadline := time.Now().Add(2 * time.Minute)
	for time.Now().Before(deadline) && e.ctx.Err() == nil {
		err = e.replicas[i].Start(e.ctx, flags...)
		exited := err != nil && e.replicas[i].Alive() != nil
		if !exited {
			break
		}
		time.Sleep(time.Second)
	}
	return err
}

// saveEvidence copies the repository and the logs, which are removed when the fleet stops.
func (e *environment) saveEvidence() error {
	dir := filepath.Join(fleet.Root(), "bin", fmt.Sprint("soak-", e.seed))
	logs, _ := filepath.Glob(filepath.Join(e.Dir, "replica-*.log"))
	copyArgs := slices.Concat([]string{"-R", e.repo.Dir}, logs, []string{dir})
	err := errors.Join(
		os.RemoveAll(dir),
		os.MkdirAll(dir, 0o700),
		exec.Command("cp", copyArgs...).Run(),
		os.WriteFile(filepath.Join(dir, "agent.log"), []byte(e.tunnel.agent.Log()), 0o600),
		os.WriteFile(filepath.Join(dir, "faults.txt"), e.journal.faults.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, "writes.txt"), []byte(e.journal.String()), 0o600),
	)
	return errors.Join(fmt.Errorf("the repository, the logs, the faults and the writes are in %s", dir), err)
}
