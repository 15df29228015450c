package view

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/describe/summary"
	"github.com/backflow-hub/backflow/internal/inventory"
)

// asksForRecords reports whether a scope names the type of Helm's records.
func asksForRecords(s scope.Scope) bool {
	record := catalog.HelmReleaseRecord().GroupKind()
	return slices.ContainsFunc(s.Refs, func(r scope.Ref) bool { return catalog.Refers(r.Type, record) })
}

// withoutRecords leaves out Helm's records. Each changes together with its release, and adds nothing that can be read.
func withoutRecords(s scope.Scope) scope.Scope {
	s.Excluded = append(slices.Clone(s.Excluded), scope.Ref{Type: catalog.HelmReleaseRecord().QualifiedName()})
	return s
}

// describeRelease returns a release as a change left it, or as it was before its delete, and the change in words. The
// release is nil if its chart cannot be read.
func describeRelease(change history.Change) (_ *Release, words string) {
	if spec := inventory.ReleaseIn(change.Object().AsWritten()); spec != nil {
		return new(newRelease(*spec)), summary.Of(change, nil)
	}
	return nil, summary.Of(change, nil)
}
