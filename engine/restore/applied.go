package restore

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// Applied is an object that an earlier plan has written, with the UID of that step.
type Applied struct {
	ID  manifest.ID
	UID types.UID
}

// AddDeletes is for a caller that prunes only what it has applied itself, and has decided that the folder no longer
// gives these objects. One that is gone, or has another UID by now, gets no step. A step is refused as one of
// Options.Prune would be. It must be called before Apply.
func (p *Plan) AddDeletes(ctx context.Context, applied []Applied) error {
	c := p.comparison
	steps, err := p.stepsToDelete(ctx, slices.DeleteFunc(slices.Clone(applied), Applied.isRelease))
	if err != nil {
		return err
	}
	if err := guardSteps(ctx, c, steps, p.options); err != nil {
		return err
	}
	for _, a := range applied {
		if !a.isRelease() {
			continue
		}
		s, err := planReleaseDelete(ctx, c, a.ID, a.UID, p.options)
		if err != nil {
			return fmt.Errorf("reading the %s: %w", a.ID, err)
		}
		if s != nil {
			steps = append(steps, s)
		}
	}
	if len(steps) == 0 {
		return nil
	}
	incomplete := checkComplete(c.Folder.Unsearched(), c.Failures, p.Steps)
	for _, s := range steps {
		s.Err = refuseDelete(s, incomplete, p.options)
	}
	p.Steps = orderSteps(append(p.Steps, steps...), p.options)
	return nil
}

func (a Applied) isRelease() bool { return helm.IsRelease(a.ID) }

func (p *Plan) stepsToDelete(ctx context.Context, applied []Applied) ([]*Step, error) {
	steps := make([]*Step, len(applied))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(concurrency)
	for i, a := range applied {
		reads.Go(func() (err error) {
			if steps[i], err = p.stepToDelete(ctx, a); err != nil {
				return fmt.Errorf("reading the %s: %w", a.ID, err)
			}
			return nil
		})
	}
	err := reads.Wait()
	return slices.DeleteFunc(steps, func(s *Step) bool { return s == nil }), err
}

// stepToDelete returns nil if the cluster no longer has the object.
func (p *Plan) stepToDelete(ctx context.Context, a Applied) (*Step, error) {
	typ, err := p.comparison.Types.ServedInAnyVersion(objects.KindOf(a.ID).WithVersion(a.ID.Version))
	if typ == nil {
		return nil, err
	}
	raw, err := p.cluster.Resource(typ, a.ID.Namespace).Get(ctx, a.ID.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && (raw.GetUID() != a.UID || isDeleting(raw)) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	o := objects.FromRaw(typ, raw, nil, nil)
	d := &compare.Difference{ID: o.ID, State: compare.Extra, Theirs: o, Sensitive: catalog.Sensitive().Has(*typ)}
	return &Step{Difference: d, Action: Delete, typ: typ}, nil
}
