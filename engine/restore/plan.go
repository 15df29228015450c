package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// concurrency keeps an API server busy without filling its queues.
const concurrency = 16

// Options say what a restore may do.
type Options struct {
	// Prune deletes the extra objects. It needs a scope that is narrower than the folder.
	Prune bool
	// Force replaces an object whose immutable field differs.
	Force bool
	// AllowDataLoss lets those two delete what Git cannot bring back: a Namespace, a CRD, a PersistentVolume, a
	// PersistentVolumeClaim, or an object that was never mirrored.
	AllowDataLoss bool
	SkipJobs      bool
	// Time, unless it is zero, is the moment that the folder stands for. Prune spares what existed then.
	Time time.Time
	// Reason is for the message of the commit in which a mirror records the restore.
	Reason string
	// FieldManager is the server-side applier that gets the fields of created objects. If it is empty, that is Helm
	// for the objects of a release, and kubectl for the rest.
	FieldManager string
	// AwaitOperators writes custom resources after the webhooks of their operators, which must then start. Without it,
	// they come before any webhook of the plan.
	AwaitOperators bool
	// WebhookTimeout is how long custom resources are tried again while a webhook does not answer. Zero means
	// DefaultWebhookTimeout.
	WebhookTimeout time.Duration
}

// Action is what a step does.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Step is what is to be done to one object.
type Step struct {
	*compare.Difference
	Action Action
	// Err is why it will not be done or, after Apply, why it failed.
	Err error
	// DryRunErr is what a dry run was refused with. The step is still taken, since an earlier one may remove the cause.
	DryRunErr error
	// Deprecated: Use DryRunErr.
	Doubt error
	// Caveat is what the user must know about how Apply has taken the step.
	Caveat string
	// NeverMirrored is true for a delete of an object that Git never had.
	NeverMirrored bool
	// Note is what the user must know about a step that is taken.
	Note string
	// UID is that of the object, once Apply has written it. A Helm release has that of the Secret which was added.
	UID types.UID

	typ   *catalog.Type
	stage int
	// volume is set for a new claim, and for a new volume that has one.
	volume *volumeBinding
	// release is set for a Helm release, and rendered for an object that a release's record has.
	release  *releaseWrite
	rendered *live.RenderedObject
}

// RunsAJob reports whether the step starts a Job again.
func (s *Step) RunsAJob() bool { return isJob(s.ID) && (s.Action == Create || s.Action == Replace) }

func isJob(id manifest.ID) bool { return id.Group == "batch" && id.Kind == "Job" }

// Plan is all that a restore will do, in order.
type Plan struct {
	Steps []*Step
	// Skipped are the objects that differ and get no step.
	Skipped []live.Skipped
	// Unpruned counts the extra objects that stay because Options.Prune is not set.
	Unpruned int

	comparison *live.Comparison
	cluster    *live.Cluster
	options    Options
	// awaited holds the result of Awaited.
	awaited atomic.Value
}

// NewPlan decides what to do about each difference. It reads the cluster and sends dry runs, but writes nothing.
func NewPlan(ctx context.Context, c *live.Comparison, options Options) (*Plan, error) {
	if err := CheckReason(options.Reason); err != nil {
		return nil, err
	}
	if options.Prune && c.Scope.IsEverything() {
		return nil, errors.New("--prune needs a scope: a namespace, a type or a selector")
	}
	if err := checkDecrypted(c.Selected); err != nil {
		return nil, err
	}
	steps, skipped := chooseSteps(c, options)
	// A step with a variable gets no dry run, which would be refused for the wrong reason.
	steps, unresolved := splitUnresolved(c, steps, options)
	steps, releases := splitReleases(steps)
	if err := guardSteps(ctx, c, steps, options); err != nil {
		return nil, err
	}
	steps, skipped = skipFinished(steps, skipped, c.Scope.AsksByName)
	steps, skipped = planReleases(c, steps, releases, skipped, options)
	volumes, err := planVolumes(ctx, c, steps)
	if err != nil {
		return nil, err
	}
	steps = append(steps, volumes...)
	prerequisites, err := planPrerequisites(ctx, c, steps)
	if err != nil {
		return nil, err
	}
	steps = slices.Concat(steps, unresolved, prerequisites)
	if err := guardPrune(ctx, c, steps, options); err != nil {
		return nil, err
	}
	return &Plan{
		Steps:      orderSteps(steps, options),
		Skipped:    skipped,
		Unpruned:   countUnpruned(c, options),
		comparison: c,
		cluster:    c.Cluster,
		options:    options,
	}, nil
}

// checkDecrypted keeps ciphertext from being applied as a value.
func checkDecrypted(selected []*objects.Object) error {
	for _, o := range selected {
		content, err := o.Content()
		if err := cmp.Or(err, content.DecryptErr); err != nil {
			return fmt.Errorf("%s: %s: %w", o.Position, o.ID, err)
		}
	}
	return nil
}

// chooseSteps returns a step for each difference that a restore with these options mends.
func chooseSteps(c *live.Comparison, options Options) (steps []*Step, skipped []live.Skipped) {
	wanted := *c
	wanted.Differences = slices.DeleteFunc(slices.Clone(c.Differences), func(d *compare.Difference) bool {
		return chooseAction(d, options) == ""
	})
	differences, skipped := wanted.SplitClusterOwn()
	for _, d := range differences {
		action := chooseAction(d, options)
		if action == Delete {
			if reason := whySpared(d, c.Folder.Objects, c.RulesMirror(d.Theirs), options); reason != "" {
				skipped = append(skipped, live.Skipped{ID: d.ID, Reason: reason})
				continue
			}
		}
		steps = append(steps, &Step{Difference: d, Action: action, typ: c.Types.Of(d.ID)})
	}
	return steps, skipped
}

// chooseAction returns what mends a difference, or "" if the options leave the object alone.
func chooseAction(d *compare.Difference, options Options) Action {
	switch {
	case options.SkipJobs && isJob(d.ID):
		return ""
	case d.State == compare.Missing:
		return Create
	case d.State == compare.Changed:
		return Update
	case d.State == compare.Extra && options.Prune:
		return Delete
	}
	return ""
}

// skipFinished drops the replacements that would start a finished Job again. Only a dry run tells them from updates.
func skipFinished(
	steps []*Step, skipped []live.Skipped, isNamed func(manifest.ID) bool,
) ([]*Step, []live.Skipped) {
	var kept []*Step
	for _, s := range steps {
		if s.Action == Replace && live.IsFinished(s.Difference) && !isNamed(s.ID) {
			skipped = append(skipped, live.Skipped{ID: s.ID, Reason: live.HadFinished})
		} else {
			kept = append(kept, s)
		}
	}
	return kept, skipped
}

// contentOf returns the content of one of a comparison's objects. Those are loaded, so it cannot fail.
func contentOf(o *objects.Object) manifest.Map {
	content, _ := o.Content()
	return content.Value
}
