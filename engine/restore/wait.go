package restore

import (
	"context"
	"errors"
	"slices"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/internal/clusterown"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// NotReady is an object that Wait has waited for in vain.
type NotReady struct {
	ID manifest.ID
	// Status is that of kstatus: InProgress, Failed, Terminating, NotFound or Unknown.
	Status string
	// Reason never quotes a sensitive object.
	Reason string
}

// awaitedObject is an object that is to become ready, or to go.
type awaitedObject struct {
	id        manifest.ID
	typ       *catalog.Type
	sensitive bool
	// deletedUID is set for an object that the plan has deleted.
	deletedUID types.UID
	// expires is true for a Job that is deleted once it has finished.
	expires bool

	readiness
	// current is the object as it was last read, while it is not ready.
	current *unstructured.Unstructured
}

// Wait waits until the objects in scope are ready, and those that were deleted are gone. That includes the objects
// which needed no step, so that a second run waits as the first did. It ends early if all that are left have failed
// for good, and otherwise with the context. It calls progress after each look at the cluster.
func (p *Plan) Wait(ctx context.Context, progress func(ready, total int)) []NotReady {
	all := p.awaitedObjects()
	pending := all
	defer p.awaited.Store("")
	for interval := firstRetryInterval; ; interval = min(2*interval, maxRetryInterval) {
		readAll := len(pending) == len(all)
		p.readReadiness(ctx, pending)
		pending = slices.DeleteFunc(slices.Clone(all), func(a *awaitedObject) bool { return a.isReady() })
		progress(len(all)-len(pending), len(all))
		mayChange := slices.ContainsFunc(pending, func(a *awaitedObject) bool { return !a.isFinal })
		if ctx.Err() != nil || !mayChange && readAll {
			break
		}
		if mayChange {
			p.awaited.Store("the " + pending[0].id.String())
			pause(ctx, interval)
		} else {
			// An object may have seemed ready only because its operator had not started.
			pending = all
		}
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		p.explainByPods(context.WithoutCancel(ctx), pending)
	}
	var notReady []NotReady
	for _, a := range pending {
		notReady = append(notReady, NotReady{ID: a.id, Status: string(a.status), Reason: a.reason})
	}
	return notReady
}

// awaitedObjects leaves out what the plan has not restored, since that is reported already.
func (p *Plan) awaitedObjects() []*awaitedObject {
	c := p.comparison
	var awaited []*awaitedObject
	seen := map[manifest.ID]bool{}
	for _, skipped := range p.Skipped {
		seen[objects.Key(skipped.ID)] = true
	}
	for _, failure := range c.Failures {
		for _, id := range failure.Objects {
			seen[objects.Key(id)] = true
		}
	}
	for _, s := range p.Steps {
		seen[objects.Key(s.ID)] = true
		switch {
		case !isWritten(s.Err) || catalog.IsDerived(objects.KindOf(s.ID)):
		case s.Action == Delete:
			a := &awaitedObject{id: s.ID, typ: s.typ, deletedUID: s.Theirs.Raw.GetUID(), readiness: unread()}
			awaited = append(awaited, a)
		default:
			awaited = append(awaited, newAwaitedObject(s.Ours, s.typ))
		}
	}
	for _, o := range c.Selected {
		if !seen[objects.Key(o.ID)] && !catalog.IsDerived(objects.KindOf(o.ID)) && !isLeftAsItIs(o, p.options) {
			awaited = append(awaited, newAwaitedObject(o, c.Types.Of(o.ID)))
		}
	}
	return awaited
}

// isLeftAsItIs reports whether a restore does not care how an object without a step stands.
func isLeftAsItIs(o *objects.Object, options Options) bool {
	mayFinish := isJob(o.ID) || o.ID.Kind == "Pod"
	return options.SkipJobs && isJob(o.ID) || mayFinish && clusterown.HadFinished(o.ID, o.AsWritten())
}

func newAwaitedObject(o *objects.Object, typ *catalog.Type) *awaitedObject {
	a := &awaitedObject{id: o.ID, typ: typ, sensitive: o.Sensitive, readiness: unread()}
	a.expires = isJob(o.ID) && mapAt(contentOf(o), "spec")["ttlSecondsAfterFinished"] != nil
	if hasNoStatus(o.ID) {
		a.readiness = ready()
	}
	return a
}

func unread() readiness {
	return readiness{status: status.UnknownStatus, reason: "the time was up before it was read"}
}
