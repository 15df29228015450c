package controllers

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/internal/escape"
)

const driftSampleSize = 10

// driftOutcome has no result unless the check finished.
type driftOutcome struct {
	inSync finding
	result *fleetapi.DriftResult
}

// unfinished keeps what a problem means for Ready, and never says that there is or is no drift.
func unfinished(problem finding) driftOutcome {
	problem.status = metav1.ConditionUnknown
	return driftOutcome{inSync: problem}
}

func outcomeOf(drift engine.Drift, err error) driftOutcome {
	if errors.Is(err, engine.ErrFolder) {
		return unfinished(refused(fleetapi.FolderUnusableReason, "%v", err))
	} else if err != nil {
		return unfinished(retrying(fleetapi.CheckFailedReason, "%v", err))
	}
	r, hash := &fleetapi.DriftResult{Commit: drift.Commit.String(), Time: inSeconds(time.Now())}, sha256.New()
	counts := map[engine.State]*int32{engine.Changed: &r.Changed, engine.Missing: &r.Missing, engine.Extra: &r.Extra, engine.Unverified: &r.Unverified}
	for _, d := range drift.Differences {
		if *counts[d.State]++; d.State != engine.Unverified {
			_, _ = fmt.Fprintf(hash, "%s %q %q %q\n", d.State, d.Group, d.ID, d.Fields)
		}
		if len(r.Sample) < driftSampleSize {
			entry := fleetapi.Difference{
				State: string(d.State), Group: escape.Line(d.Group), Kind: escape.Line(d.Kind),
				Namespace: escape.Line(d.Namespace), Name: fmt.Sprintf("%.253s", escape.Line(d.Name)),
			}
			for _, field := range sample(d.Fields) {
				entry.Fields = append(entry.Fields, fmt.Sprintf("%.200s", field))
			}
			r.Sample = append(r.Sample, entry)
		}
	}
	switch {
	case r.Changed+r.Missing+r.Extra > 0:
		r.Hash = fmt.Sprintf("%.8x", hash.Sum(nil))
		return driftOutcome{lacks(fleetapi.DriftedReason, "%d changed, %d missing and %d extra, against commit %.10s", r.Changed, r.Missing, r.Extra, r.Commit), r}
	case r.Unverified > 0:
		return driftOutcome{newFinding(metav1.ConditionUnknown, harmless, fleetapi.UnverifiedReason,
			"no drift was found, but %d object(s) cannot be compared, such as %s", r.Unverified, drift.Differences[0].ID), r}
	}
	return driftOutcome{holds(fleetapi.NoDriftReason, "the cluster matches commit %.10s", r.Commit), r}
}
