package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Options say what a restore may do.
type Options struct {
	// Prune deletes the extra objects, and needs a scope that is not whole.
	Prune bool
	// Force replaces an object whose immutable field differs.
	Force bool
	// AllowDataLoss lets those two remove a Namespace, a CRD, a PersistentVolume or a claim.
	AllowDataLoss bool
	SkipJobs      bool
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
	*Difference
	Action Action
	// Err is why it will not be done or, after Apply, why it failed.
	Err error
	// Doubt is what a dry run was refused with. An earlier step may yet mend that.
	Doubt error

	typ   *catalog.Type
	stage int
}

// RunsAJob reports whether the step starts a Job again.
func (s *Step) RunsAJob() bool { return isJob(s.ID) && (s.Action == Create || s.Action == Replace) }

// Plan is all that a restore will do, in order.
type Plan struct {
	Steps   []*Step
	cluster *Cluster
}

// Plan decides what to do about each difference. It writes nothing.
func (c *Comparison) Plan(ctx context.Context, o Options) (*Plan, error) {
	if o.Prune && c.scope.isWhole() {
		return nil, errors.New("--prune needs a scope: a namespace, a type or a selector")
	}
	for _, wanted := range c.wanted {
		if wanted.locked != nil {
			return nil, fmt.Errorf("%s: %s: %w", wanted.position, wanted.id, wanted.locked)
		}
	}
	p := &Plan{cluster: c.cluster}
	guard := c.newGuard(ctx, o)
	var probes errgroup.Group
	probes.SetLimit(concurrency)
	for _, d := range c.Differences {
		if d.State == Extra && (!o.Prune || d.sensitive && !c.mirrors(d.ID)) || isJob(d.ID) && o.SkipJobs {
			continue
		}
		s := &Step{Difference: d, typ: c.kinds.of(d.ID), Action: map[State]Action{Missing: Create, Changed: Update, Extra: Delete}[d.State]}
		p.Steps = append(p.Steps, s)
		probes.Go(func() error {
			s.Err = guard.check(ctx, s)
			return ctx.Err()
		})
	}
	if err := probes.Wait(); err != nil {
		return nil, err
	}
	p.Steps = append(p.Steps, c.prerequisites(ctx, p.Steps)...)
	for _, s := range p.Steps {
		// A CRD from outside the scope may be of a version that is no longer served.
		if s.typ == nil {
			return nil, c.kinds.unknown(s.object)
		}
		s.stage = stageOf(s)
	}
	slices.SortStableFunc(p.Steps, func(a, b *Step) int { return cmp.Compare(a.stage, b.stage) })
	return p, nil
}

// mirrors reports whether the folder has an object of that kind in that namespace.
// Secrets are often left out of a mirror, and Git cannot bring those back.
func (c *Comparison) mirrors(id manifest.ID) bool {
	return slices.ContainsFunc(c.all, func(o *object) bool { return kindOf(o.id) == kindOf(id) && o.id.Namespace == id.Namespace })
}

// prerequisites makes the namespaces and CRDs that new objects need, where the scope or the folder lacks them.
func (c *Comparison) prerequisites(ctx context.Context, steps []*Step) (more []*Step) {
	planned := map[manifest.ID]bool{}
	for _, s := range steps {
		planned[s.ID] = true
	}
	add := func(o *object) {
		more = append(more, &Step{Difference: missing(o), Action: Create, typ: c.kinds.of(o.id)})
	}
	for _, s := range steps {
		if crd := c.kinds.awaited[s.typ]; crd != nil && !planned[crd.id] {
			planned[crd.id] = true
			add(crd)
		}
		id := manifest.ID{Kind: "Namespace", Version: "v1", Name: s.ID.Namespace}
		if s.Action != Create || id.Name == "" || planned[id] {
			continue
		}
		planned[id] = true
		// One that may not be read may well exist.
		if _, err := c.cluster.resource(c.kinds.of(id), "").Get(ctx, id.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			continue
		}
		if at := slices.IndexFunc(c.all, func(o *object) bool { return o.id == id }); at >= 0 {
			add(c.all[at])
		} else {
			add(&object{id: id, content: manifest.Map{"apiVersion": "v1", "kind": "Namespace", "metadata": manifest.Map{"name": id.Name}}})
		}
	}
	return more
}
