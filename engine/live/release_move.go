package live

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// moveNamespaces makes the query's Move in the folder, and gives the objects of a release that moves to its copy.
func (c *Comparison) moveNamespaces(ctx context.Context) error {
	if len(c.Move) == 0 {
		return nil
	}
	before := make(map[*objects.Object]manifest.ID, len(c.Selected))
	for _, o := range c.Selected {
		before[o] = o.ID
	}
	if err := c.Folder.MoveNamespaces(c.Move); err != nil {
		return err
	}
	for _, o := range c.Selected {
		owner, owned := helm.OwnerOf(valueOf(o))
		if !owned || c.Move[owner.Namespace] == "" {
			continue
		}
		owner.Namespace = c.Move[owner.Namespace]
		if o.ID == before[o] && !c.mayOwn(ctx, owner, o.ID, true) {
			c.ofOriginal[objects.Key(o.ID)] = true
			continue
		}
		helm.SetOwnerNamespace(valueOf(o), owner.Namespace)
		if original := o.BeforeRewrite(); original != nil {
			helm.SetOwnerNamespace(original, owner.Namespace)
		}
	}
	moved := releases{}
	for _, r := range c.releases.sorted() {
		r.ID.Namespace = cmp.Or(c.Move[r.ID.Namespace], r.ID.Namespace)
		r.adapted = c.releases[r.ID] != r
		// Two that are both selected are an error, as any object that is defined twice.
		if moved[r.ID] == nil || c.selectsFileOf(r) {
			moved[r.ID] = r
		}
	}
	c.releases = moved
	return nil
}

func (c *Comparison) selectsFileOf(r *Release) bool {
	return slices.ContainsFunc(r.files, func(o *objects.Object) bool { return slices.Contains(c.Selected, o) })
}

// mayOwn reports whether the copy of a release may have an object that the original has too, such as a ClusterRole. It
// may if it has it already, or if the restore writes the object and no release has it. In doubt, it may not.
func (c *Comparison) mayOwn(ctx context.Context, owner, id manifest.ID, isWritten bool) bool {
	t, err := c.Types.ServedInAnyVersion(versionedKind(id))
	if t == nil || err != nil {
		return false
	}
	existing, err := c.Cluster.Metadata(t, id.Namespace).Get(ctx, id.Name, metav1.GetOptions{})
	if err != nil {
		return isWritten && apierrors.IsNotFound(err)
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(existing)
	current, owned := helm.OwnerOf(fields)
	return err == nil && (current == owner || isWritten && !owned)
}

// adaptRecord moves and rewrites a release's record as the folder's objects were.
func (c *Comparison) adaptRecord(ctx context.Context, r *Release) {
	if r.Record == nil || len(c.Move) == 0 && c.Folder.Rewrite == nil && r.Record.Namespace == r.ID.Namespace {
		return
	}
	a := adaptation{
		from: cmp.Or(r.Record.Namespace, r.ID.Namespace), to: r.ID.Namespace,
		move: c.Move, rewrite: c.Folder.Rewrite, identify: c.Types.identify,
		mayOwn: func(id manifest.ID) bool {
			isWritten := slices.ContainsFunc(c.Selected, func(o *objects.Object) bool {
				return objects.Key(o.ID) == objects.Key(id)
			})
			return c.mayOwn(ctx, r.ID, id, isWritten)
		},
	}
	original := r.Record
	var notes []string
	r.Record, notes, r.err = a.apply(original)
	r.Notes = append(r.Notes, notes...)
	r.adapted = r.adapted || r.Record != original
}
