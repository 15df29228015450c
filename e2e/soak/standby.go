package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/e2e/fleet"
)

const (
	// standbySequence is the seed's sequence for the standby's faults.
	standbySequence = agentSequence + 1
	// followedTarget has the folder that the standby follows. It prunes always, so the folder ends equal to its source.
	followedTarget = "east-b"
	// standbyNamespace is where the standby has that target's objects.
	standbyNamespace = "copy"
	// standbysOwn names a ConfigMap there that no folder has.
	standbysOwn = "own"
)

// standbyYAML is what the standby has before its first restore.
const standbyYAML = widgetCRD + `
---
apiVersion: v1
kind: Namespace
metadata: {name: ` + standbyNamespace + `}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: ` + standbysOwn + `, namespace: ` + standbyNamespace + `}
`

// fleetRestoreYAML is a format. It takes an age key.
const fleetRestoreYAML = `
apiVersion: v1
kind: Secret
metadata: {name: age, namespace: default}
stringData: {soak.agekey: %s}
---
apiVersion: backflow.dev/v1alpha1
kind: FleetRestore
metadata: {name: standby}
spec:
  source: {namespace: default, providerRef: {name: git}, branch: main, path: ` + followedTarget + `}
  clusters: [{clusterName: standby}]
  namespaceMap: {` + followedTarget + `: ` + standbyNamespace + `}
  decryption: {secretRef: {name: age}}
  interval: 5s
  prune: true
`

func (e *environment) startStandby() (err error) {
	if e.standby, err = e.StartCluster(e.ctx, fleet.ClusterOptions{Name: "standby"}); err != nil {
		return err
	}
	return e.apply(e.standby, standbyYAML)
}

func (e *environment) applyFleetRestore() error {
	return errors.Join(
		e.hub.Join(e.ctx, "standby", e.standby.Kubeconfig(e.standby.Token(fleet.Admin))),
		e.hub.AllowRestore(e.ctx, "standby", e.standby),
		e.apply(e.hubCluster, fmt.Sprintf(fleetRestoreYAML, e.key)),
	)
}

func (e *environment) getFleetRestore(ctx context.Context) (*fleetapi.FleetRestore, error) {
	restore := &fleetapi.FleetRestore{}
	return restore, e.hubCluster.Get(ctx, client.ObjectKey{Name: "standby"}, restore)
}

// approval finds the code in the message that asks for it.
var approval = regexp.MustCompile(regexp.QuoteMeta(fleetapi.ApprovePruneAnnotation) + `=([\w,]+)`)

// approvePrunes answers each question of the FleetRestore until ctx ends. The folder is small, so a rewind or the loss
// of a CRD takes more than a third of it.
func (e *environment) approvePrunes(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		// The hub's API server may be down. The next round tries again.
		restore, err := e.getFleetRestore(ctx)
		asked := approval.FindStringSubmatch(conditions.GetMessage(restore, fleetapi.PruneApprovedCondition))
		if err == nil && asked != nil {
			const patch = `{"metadata": {"annotations": {%q: %q}}}`
			approved := fmt.Appendf(nil, patch, fleetapi.ApprovePruneAnnotation, asked[1])
			_ = e.hubCluster.Patch(ctx, restore, client.RawPatch(types.MergePatchType, approved))
		}
	}, time.Second)
}

// injectStandbyFaults runs the standby's faults in turns, while the other faults go on. Every campaign meets both.
func (e *environment) injectStandbyFaults(count int) error {
	all := []fault{
		{name: "the standby's API server restarts", run: func(length time.Duration) error {
			return e.restartAPIServer(e.standby, length)
		}},
		{name: "a person changes the standby", run: func(time.Duration) error { return e.changeStandby() }},
	}
	random := e.random(standbySequence)
	for i := 0; i < count && e.ctx.Err() == nil; i++ {
		next := all[i%len(all)]
		length := time.Duration(500+random.IntN(7500)) * time.Millisecond
		time.Sleep(time.Duration(3000+random.IntN(5000)) * time.Millisecond)
		e.journal.recordFault(next.name, length)
		if err := next.run(length); err != nil {
			return fmt.Errorf("%s: %w", next.name, err)
		}
	}
	return nil
}

// standbyFaultCount returns how many faults the standby gets in a campaign with count others.
func standbyFaultCount(count int) int { return max(2, count/4) }

// changeStandby edits every restored ConfigMap, and deletes every restored Secret. No commit follows from that, so
// only the interval can mend it.
func (e *environment) changeStandby() error {
	edit := client.RawPatch(types.MergePatchType, []byte(`{"data": {"value": "by hand"}}`))
	return fleet.Await(e.ctx, time.Minute, func() (err error) {
		for i := range objectsPerKind {
			configMap := newObject("ConfigMap", standbyNamespace, objectName(i))
			secret := newObject("Secret", standbyNamespace, objectName(i))
			err = errors.Join(err,
				client.IgnoreNotFound(e.standby.Patch(e.ctx, configMap, edit, client.FieldOwner("kubectl-edit"))),
				client.IgnoreNotFound(e.standby.Delete(e.ctx, secret)))
		}
		return err
	})
}
