package notify

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/policy/scan"
)

// Verdict is what the checks found in one target's folder. It does not change.
type Verdict struct {
	Target, Cluster string
	// Checks are the names of those that were asked for.
	Checks []string
	// Entries are all results. One with a check but no object means that the check could not run at all.
	Entries []report.Entry
}

// Describe returns one of the verdict's entries as a status or a message has it.
func (v *Verdict) Describe(found *report.Entry) fleetapi.PolicyFinding {
	return v.recordOf(found).describe(found)
}

func (v *Verdict) recordOf(f *report.Entry) record {
	return record{
		Target: v.Target, Cluster: v.Cluster,
		Group: f.Object.Group, Kind: f.Object.Kind, Namespace: f.Object.Namespace, Name: f.Object.Name,
		Check: f.Check, Rule: f.Rule, Subject: f.Subject,
		location: locationOf(f),
	}
}

// unknowns has a verdict's Unknown results by their object, which is zero for a file or for a whole check.
type unknowns map[manifest.ID][]*report.Entry

func (v *Verdict) unknowns() unknowns {
	all := unknowns{}
	for i := range v.Entries {
		if found := &v.Entries[i]; found.Result == policy.Unknown {
			all[objects.Key(found.Object)] = append(all[objects.Key(found.Object)], found)
		}
	}
	return all
}

// leaveOpen reports whether the checks could not tell if a finding still holds.
func (all unknowns) leaveOpen(r record) bool {
	earlier := scan.Finding{
		Finding: policy.Finding{Check: r.Check, Rule: r.Rule, Subject: r.Subject},
		Object:  manifest.ID{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name},
		File:    r.File, Kustomization: r.Kustomization,
	}
	covers := func(unknown *report.Entry) bool {
		if unknown.Object.Kind == "" && unknown.Check != "" {
			return unknown.Check == r.Check
		}
		return scan.Finding{Finding: unknown.Finding, Object: unknown.Object, File: unknown.File}.LeavesOpen(earlier)
	}
	return slices.ContainsFunc(all[objects.Key(earlier.Object)], covers) ||
		slices.ContainsFunc(all[manifest.ID{}], covers)
}

// record is what is stored of a finding: enough to recognize it, and to name it when it clears. It is a stored format.
type record struct {
	Target    string `json:"target"`
	Cluster   string `json:"cluster"`
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Check     string `json:"check"`
	Rule      string `json:"rule"`
	Subject   string `json:"subject,omitempty"`
	location
	// Sinks are those that take the finding to be open. The slice is replaced, and never changed.
	Sinks []sinkID `json:"sinks"`
	// HasAlert is true if the finding has an alert of its own in Alertmanager.
	HasAlert bool `json:"hasAlert,omitempty"`
}

// location is where a finding was last seen. It can change while the finding holds.
type location struct {
	Field         string `json:"field,omitempty"`
	File          string `json:"file,omitempty"`
	Kustomization string `json:"kustomization,omitempty"`
}

func locationOf(f *report.Entry) location { return location{f.Field, f.File, f.Kustomization} }

// sinkID is a sink's type and name. A sink whose type changes starts afresh.
type sinkID string

// findingID is the same for as long as a finding holds. Receivers see it, so how it is derived must not change.
type findingID uint64

func (r record) identity() []string {
	return []string{r.Target, r.Cluster, r.Group, r.Kind, r.Namespace, r.Name, r.Check, r.Rule, r.Subject}
}

func (r record) id() findingID {
	sum := sha256.Sum256([]byte(strings.Join(r.identity(), "\x00")))
	return findingID(binary.BigEndian.Uint64(sum[:]))
}

// describe takes the finding as it is now, which may be nil.
func (r record) describe(latest *report.Entry) fleetapi.PolicyFinding {
	described := fleetapi.PolicyFinding{
		Cluster: r.Cluster, Target: r.Target, Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name,
		Check: r.Check, Rule: r.Rule, Field: r.Field,
	}
	if latest == nil {
		return described
	}
	described.Message = latest.Message
	if latest.Origin != nil {
		described.Commit, described.Author = latest.Origin.Commit, latest.Origin.Author
	}
	return described
}
