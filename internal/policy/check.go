package policy

import (
	"cmp"
	"context"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// The names of the checks are their fields in a PolicyCheck.
const (
	CheckPodSecurity = "podSecurity"
	CheckPolicyRef   = "policyRef"
	CheckReferences  = "references"
	CheckImages      = "images"
	CheckUpgrade     = "upgrade"
)

// Check is one kind of rule. It is safe for concurrent use.
type Check interface {
	// Name returns one of the names above.
	Name() string
	// AppliesTo reports whether an object could have a finding. An object that no check applies to need not be decoded.
	AppliesTo(id manifest.ID) bool
	// Judge returns the findings of an object that the check applies to, or none if it passes. They depend only on the
	// object and on the folder's answers. If the context has ended, the caller must discard them.
	Judge(ctx context.Context, o *Object, folder Folder) []Finding
}

// Checks are judged together.
type Checks []Check

// AppliesTo reports whether any of the checks applies to an object.
func (all Checks) AppliesTo(id manifest.ID) bool {
	return slices.ContainsFunc(all, func(c Check) bool { return c.AppliesTo(id) })
}

// Judge returns the findings of each check that applies. They are sorted, no two have the same Key, and their texts
// have a bounded length.
func (all Checks) Judge(ctx context.Context, o *Object, folder Folder) []Finding {
	var findings []Finding
	for _, check := range all {
		if !check.AppliesTo(o.ID) {
			continue
		}
		for _, finding := range check.Judge(ctx, o, folder) {
			finding.Check = check.Name()
			findings = append(findings, finding.bounded())
		}
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(compareKeys(a, b), cmp.Compare(a.Result, b.Result), cmp.Compare(a.Field, b.Field),
			cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(findings, func(a, b Finding) bool { return compareKeys(a, b) == 0 })
}
