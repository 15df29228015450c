package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Cause is what a Finding is about.
type Cause string

// The causes.
const (
	// CauseType is a type or a version that the cluster does not serve, or not yet.
	CauseType Cause = "type"
	// CauseKey is an encrypted object that cannot be decrypted.
	CauseKey Cause = "key"
	// CauseClass is a class that is neither in the cluster nor restored.
	CauseClass Cause = "class"
	// CauseAdmission is the answer to a dry run: of validation, RBAC, a quota, a policy or a webhook.
	CauseAdmission Cause = "admission"
	// CauseNamespace is a namespace that does not exist yet.
	CauseNamespace Cause = "namespace"
	// CauseUnreadable is an object that cannot be compared with the cluster.
	CauseUnreadable Cause = "unreadable"
	// CauseRefused is a step that the restore itself refuses.
	CauseRefused Cause = "refused"
)

// Finding is one thing that Check says of some objects. It quotes no value of a sensitive one.
type Finding struct {
	Cause   Cause
	Message string
	// Objects may be empty for CauseUnreadable.
	Objects []manifest.ID
}

// Report says how a restore would go.
type Report struct {
	// Problems would make it fail, or leave an object that does not work.
	Problems []Finding
	// Unchecked says what cannot be known before something is written.
	Unchecked []Finding
	// Steps counts what the restore would write or delete, apart from the objects that cannot be read.
	Steps int
	// Skipped is Plan.Skipped.
	Skipped []live.Skipped
}

// Check finds what would fail in a restore. It reads the cluster and sends dry runs, but writes nothing. Unlike
// NewPlan, it goes on after an object that cannot be decrypted.
func Check(ctx context.Context, c *live.Comparison, options Options) (Report, error) {
	var found findings
	found.addFailures(c)
	plan, err := NewPlan(ctx, found.withoutSealed(c), options)
	if err != nil {
		return Report{}, err
	}
	var taken []*Step
	for _, s := range plan.Steps {
		if s.Err != nil {
			found.add(problem(CauseRefused, s.Err.Error()), s.ID)
		} else {
			taken = append(taken, s)
		}
	}
	found.checkClasses(ctx, c, taken)
	found.checkAdmission(ctx, plan, taken)
	err = found.checkPodSecurity(ctx, c.Cluster, taken)
	return Report{found.problems, found.unchecked, len(plan.Steps), plan.Skipped}, cmp.Or(err, ctx.Err())
}

// verdict is a Finding without its objects. The zero value says that all is well.
type verdict struct {
	cause     Cause
	message   string
	isProblem bool
}

func problem(cause Cause, message string) verdict   { return verdict{cause, message, true} }
func unchecked(cause Cause, message string) verdict { return verdict{cause, message, false} }

// findings gathers the objects that have the same verdict.
type findings struct {
	problems, unchecked []Finding
	positions           map[verdict]int
}

func (f *findings) add(v verdict, ids ...manifest.ID) {
	if v == (verdict{}) {
		return
	}
	list := &f.unchecked
	if v.isProblem {
		list = &f.problems
	}
	at, known := f.positions[v]
	if !known {
		if f.positions == nil {
			f.positions = map[verdict]int{}
		}
		at, f.positions[v] = len(*list), len(*list)
		*list = append(*list, Finding{Cause: v.cause, Message: v.message})
	}
	(*list)[at].Objects = append((*list)[at].Objects, ids...)
}

func (f *findings) addFailures(c *live.Comparison) {
	for _, failure := range c.Failures {
		v := problem(CauseUnreadable, failure.Err.Error())
		switch {
		case errors.Is(failure.Err, seal.ErrNoKey):
			v.cause = CauseKey
		case len(failure.Objects) > 0 && c.Types.Of(failure.Objects[0]) == nil:
			v.cause = CauseType
			id := failure.Objects[0]
			if other, _ := c.Types.ServedInAnyVersion(objects.KindOf(id).WithVersion(id.Version)); other != nil {
				v.message += ", only in " + other.APIVersion()
			}
		}
		f.add(v, failure.Objects...)
	}
}

// withoutSealed reports the objects that cannot be decrypted, and returns the comparison of the others.
func (f *findings) withoutSealed(c *live.Comparison) *live.Comparison {
	sealed := map[manifest.ID]bool{}
	for _, o := range c.Selected {
		content, err := o.Content()
		if err := cmp.Or(err, content.DecryptErr); err != nil {
			sealed[o.ID] = true
			f.add(problem(CauseKey, err.Error()+namingRecipients(err, content.Value)), o.ID)
		}
	}
	open := *c
	open.Selected = slices.DeleteFunc(slices.Clone(c.Selected), func(o *objects.Object) bool { return sealed[o.ID] })
	open.Differences = slices.DeleteFunc(slices.Clone(c.Differences), func(d *compare.Difference) bool {
		return sealed[d.ID]
	})
	return &open
}

// namingRecipients tells which age key is lacking. Recipients are public.
func namingRecipients(err error, sealed manifest.Map) string {
	var recipients []string
	for _, entry := range mapsAt(mapAt(sealed, "sops"), "age") {
		recipients = append(recipients, fmt.Sprint(entry["recipient"]))
	}
	if !errors.Is(err, seal.ErrNoKey) || len(recipients) == 0 {
		return ""
	}
	return "; it takes the key of " + strings.Join(recipients, " or ")
}
