package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// guard finds the steps that would destroy more than the options allow.
type guard struct {
	Options
	*Comparison
	// holdings names, by the uid of each of its owners, an object that holds data.
	holdings func() (map[types.UID]manifest.ID, error)
}

func (c *Comparison) newGuard(ctx context.Context, o Options) guard {
	return guard{o, c, sync.OnceValues(func() (map[types.UID]manifest.ID, error) { return c.findHoldings(ctx) })}
}

// dataKinds are those whose deletion loses what Git cannot bring back.
func dataKinds() []schema.GroupKind {
	return []schema.GroupKind{{Kind: "Namespace"}, {Kind: "PersistentVolume"}, {Kind: "PersistentVolumeClaim"},
		{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}}
}

// check returns why a step must not be taken, and turns an update that the server would refuse into a replacement.
func (g guard) check(ctx context.Context, s *Step) error {
	switch {
	case s.Action == Create && s.live != nil:
		return errors.New("it is being deleted; restore it once it is gone")
	case s.Action == Create:
		return nil
	case s.Action == Delete:
		return g.checkData(s)
	}
	// An update, because a dry run of an apply would not show what removing a field does.
	next := manifest.Rebase(s.live.raw.DeepCopy().Object, s.live.clean, s.ours)
	_, err := g.cluster.resource(s.typ, s.ID.Namespace).Update(ctx, &unstructured.Unstructured{Object: next}, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
	field := immutableField(err)
	if field == "" {
		if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) {
			s.Doubt = s.explain(err)
		}
		return nil
	}
	s.Action = Replace
	if err = g.checkData(s); !g.Force {
		return errors.Join(fmt.Errorf("%s is immutable and differs; --force deletes the object and makes it again", field), err)
	}
	return err
}

func (g guard) checkData(s *Step) error {
	if g.AllowDataLoss {
		return nil
	}
	if slices.Contains(dataKinds(), kindOf(s.ID)) {
		return errors.New("deleting it would lose what it holds; --allow-data-loss permits that")
	}
	holdings, err := g.holdings()
	if err != nil {
		return fmt.Errorf("there is no telling whether it owns data (%w); --allow-data-loss permits deleting it anyway", err)
	}
	if held, owns := holdings[s.live.raw.GetUID()]; owns {
		return fmt.Errorf("the %s would be deleted with it; --allow-data-loss permits that", held)
	}
	return nil
}

// findHoldings follows owner references upwards, as the garbage collector would follow them down.
func (c *Comparison) findHoldings(ctx context.Context) (map[types.UID]manifest.ID, error) {
	var namespaces []string
	for _, d := range c.Differences {
		namespaces = append(namespaces, d.ID.Namespace)
	}
	holdings := map[types.UID]manifest.ID{}
	var climb func(obj metav1.Object, held manifest.ID)
	climb = func(obj metav1.Object, held manifest.ID) {
		for _, ref := range obj.GetOwnerReferences() {
			t := c.kinds.types[schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)]
			if _, seen := holdings[ref.UID]; seen || t == nil {
				continue
			}
			holdings[ref.UID] = held
			namespace := map[bool]string{true: obj.GetNamespace()}[t.Namespaced]
			if owner, err := c.cluster.metadata.Resource(gvrOf(t)).Namespace(namespace).Get(ctx, ref.Name, metav1.GetOptions{}); err == nil {
				climb(owner, held)
			}
		}
	}
	for _, kind := range dataKinds() {
		t, where := c.kinds.types[kind.WithVersion("v1")], slices.Compact(slices.Sorted(slices.Values(namespaces)))
		// Only what is cluster-scoped can own across namespaces, or own what is cluster-scoped.
		if wide := where[0] == ""; t == nil || !t.Namespaced && !wide {
			continue
		} else if wide {
			where = where[:1]
		}
		for _, namespace := range where {
			list, err := c.cluster.metadata.Resource(gvrOf(t)).Namespace(namespace).List(ctx, metav1.ListOptions{})
			if err != nil {
				return nil, err
			}
			for _, item := range list.Items {
				climb(&item, manifest.ID{Kind: kind.Kind, Namespace: item.Namespace, Name: item.Name})
			}
		}
	}
	return holdings, nil
}

// The server has no code for this, and words it in many ways.
var immutable = regexp.MustCompile(`immutable|may not (be )?change|can(not| not|'t) (be )?(change|update|modif)|updates to .* are forbidden|can not be less than`)

// immutableField names the field that an error says cannot change, or is empty.
func immutableField(err error) string {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) && status.ErrStatus.Details != nil {
		for _, cause := range status.ErrStatus.Details.Causes {
			if immutable.MatchString(cause.Message) {
				return cmp.Or(cause.Field, "a field")
			}
		}
	}
	return ""
}
