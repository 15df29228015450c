package main

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// checkStandby compares the standby with the source of the folder that it follows, and so reads no file. It also checks
// the FleetRestore's status.
func (o *oracle) checkStandby() error {
	primary := o.targets[slices.IndexFunc(o.targets, func(t target) bool { return t.name == followedTarget })]
	var problems []error
	for _, kind := range kinds() {
		wanted, primaryErr := o.listLive(primary.source.Cluster, primary.name, kind)
		held, standbyErr := o.listLive(o.standby, standbyNamespace, kind)
		if err := errors.Join(primaryErr, standbyErr); err != nil {
			return err
		}
		if _, hasOwn := held[standbysOwn]; kind == "ConfigMap" && !hasOwn {
			problems = append(problems, errors.New("the standby lost a ConfigMap that the FleetRestore never applied"))
		}
		delete(held, standbysOwn)
		problems = append(problems, compareWithStandby(kind, wanted, held)...)
	}
	return errors.Join(append(problems, o.checkStandbyStatus())...)
}

// compareWithStandby takes the objects of one kind on the primary and on the standby, by name.
func compareWithStandby(kind string, wanted, held map[string]unstructured.Unstructured) (problems []error) {
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		original := wanted[name]
		copied, isHeld := held[name]
		switch {
		case !isHeld:
			problems = append(problems, fmt.Errorf("the standby lacks the %s %s", kind, name))
		case !haveSameContent(&original, &copied):
			problems = append(problems, fmt.Errorf(
				"the %s %s differs, with serial %s on the standby and %s on the primary",
				kind, name, copied.GetLabels()["serial"], original.GetLabels()["serial"]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(held)) {
		if _, isWanted := wanted[name]; !isWanted {
			problems = append(problems, fmt.Errorf("the standby has the %s %s, which the primary has not", kind, name))
		}
	}
	return problems
}

// haveSameContent compares what the users write.
func haveSameContent(a, b *unstructured.Unstructured) bool {
	return reflect.DeepEqual(a.GetLabels(), b.GetLabels()) && reflect.DeepEqual(a.Object["data"], b.Object["data"])
}

// checkStandbyStatus expects no lag, no failure, and a commit that has the folder as the branch has it now.
func (o *oracle) checkStandbyStatus() error {
	restore, err := o.getFleetRestore(o.ctx)
	if err != nil {
		return err
	}
	standbys := restore.Status.Standbys
	isCurrent := len(standbys) == 1 && standbys[0].Lag.Duration == 0 && standbys[0].Failure == ""
	if !isCurrent || !conditions.IsReady(restore) {
		return fmt.Errorf("the FleetRestore is not ready and current: %+v", restore.Status)
	}
	applied, appliedErr := o.repo.Git("rev-parse", standbys[0].Commit+":"+followedTarget)
	current, currentErr := o.repo.Git("rev-parse", "main:"+followedTarget)
	if err := errors.Join(appliedErr, currentErr); err != nil || applied == current {
		return err
	}
	return fmt.Errorf("the FleetRestore names the commit %.7s, whose folder is out of date", standbys[0].Commit)
}
