package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/internal/fluxvar"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// concurrentLists bounds the load on the API server, and how many lists are in memory.
const concurrentLists = 4

// typeResult is the comparison of one type's objects.
type typeResult struct {
	// unchanged counts the objects of which there is nothing to say, and verdicts has all others.
	unchanged int
	verdicts  []compare.Difference
	failures  []Failure
	// keepsAll puts those too among the verdicts.
	keepsAll bool
	// ofReleases are the live objects that name a Helm release, if hand changes are asked for.
	ofReleases []*objects.Object
}

func (r *typeResult) add(d compare.Difference) {
	if d.State == compare.Unchanged && len(d.Left) == 0 && !r.keepsAll {
		r.unchanged++
	} else {
		r.verdicts = append(r.verdicts, d)
	}
}

// compareAll sets the Result and the Failures.
func (c *Comparison) compareAll(ctx context.Context) error {
	selected := c.selectedByType()
	types := slices.SortedFunc(maps.Keys(selected), func(a, b *catalog.Type) int {
		return cmp.Compare(a.String(), b.String())
	})
	namespaces := c.namespacesToList()

	results := make([]typeResult, len(types))
	var lists errgroup.Group
	lists.SetLimit(concurrentLists)
	for i, t := range types {
		lists.Go(func() error {
			results[i] = c.compareType(ctx, t, namespaces, selected[t])
			return ctx.Err()
		})
	}
	if err := lists.Wait(); err != nil {
		return err
	}

	c.Result, c.Verdicts = compare.Result{}, nil
	c.Failures = slices.Clone(c.unusable)
	var verdicts []compare.Difference
	var ofReleases []*objects.Object
	for _, result := range results {
		c.Unchanged += result.unchanged
		c.Failures = append(c.Failures, result.failures...)
		verdicts = append(verdicts, result.verdicts...)
		ofReleases = append(ofReleases, result.ofReleases...)
	}
	result, verdicts, err := c.compareReleases(ctx, namespaces, verdicts)
	if err != nil {
		return err
	}
	c.Unchanged += result.unchanged
	c.Failures = append(c.Failures, result.failures...)
	verdicts = append(verdicts, result.verdicts...)
	leftovers, err := c.findLeftovers(ctx, verdicts)
	if err != nil {
		return err
	}
	verdicts = append(verdicts, leftovers...)
	if err := c.settlePlainText(ctx, verdicts); err != nil {
		return err
	}
	c.addVerdicts(verdicts)
	if c.query.HandChanges {
		c.HandChanges = c.findHandChanges(ctx, ofReleases)
	}
	return ctx.Err()
}

// namespacesToList has those of the scope, and any other in which a selected release has an object.
func (c *Comparison) namespacesToList() []string {
	namespaces := sets.New(c.Scope.NamespacesToList(c.Folder)...)
	for _, o := range c.Selected {
		if o.ID.Namespace != "" && !fluxvar.InName(o.ID.Namespace) {
			namespaces.Insert(o.ID.Namespace)
		}
	}
	return sets.List(namespaces)
}

// selectedByType has an entry for each type to compare. That of a type which may have only extra objects is empty.
func (c *Comparison) selectedByType() map[*catalog.Type][]*objects.Object {
	byType := map[*catalog.Type][]*objects.Object{}
	for _, o := range c.Folder.Objects {
		t := c.Types.Of(o.ID)
		if t != nil && c.Scope.MayHaveExtras(t) {
			byType[t] = nil
		}
	}
	for _, o := range c.Selected {
		t := c.Types.Of(o.ID)
		byType[t] = append(byType[t], o)
	}
	maps.DeleteFunc(byType, func(t *catalog.Type, _ []*objects.Object) bool { return catalog.IsDerived(t.GroupKind()) })
	return byType
}

func (c *Comparison) compareType(
	ctx context.Context, t *catalog.Type, namespaces []string, selected []*objects.Object,
) typeResult {
	found := c.listType(ctx, t, namespaces, selected)
	result := typeResult{keepsAll: c.query.KeepVerdicts}
	result.failures, selected = splitUnlisted(t, found.errs, selected)

	var defaults *manifest.Schema
	if len(found.items) > 0 {
		defaults = c.defaultsOf(ctx, t)
	}
	isSelected := make(map[manifest.ID]bool, len(selected))
	for _, o := range selected {
		isSelected[o.ID] = true
	}
	var all, theirs []*objects.Object
	for _, item := range found.items {
		o := objects.FromRaw(t, item, defaults, c.Ignore)
		all = append(all, o)
		if isSelected[o.ID] || c.extras.Includes(o) {
			theirs = append(theirs, o)
		}
	}
	c.Cluster.markAutoscaled(ctx, theirs)
	if c.query.HandChanges {
		result.ofReleases = ownedByReleases(theirs)
	}
	for d := range compare.Sets(selected, theirs, c.compareOptions()) {
		if mayExistUnderAnotherName(d, all) {
			d.State = compare.Unverified
			d.Variables = d.Unresolved()
		}
		result.add(d)
	}
	return result
}

func (c *Comparison) compareOptions() compare.Options {
	return compare.Options{Ignore: c.Ignore, KeepVariables: true, ControllerFields: c.query.ControllerFields}
}

func (c *Comparison) listType(
	ctx context.Context, t *catalog.Type, namespaces []string, selected []*objects.Object,
) listing {
	isNew := c.Types.pendingCRDs[t.GroupVersionKind()] != nil
	var found listing
	switch {
	case isNew && !c.restored:
	case c.query.ByName:
		found = c.Cluster.readByName(ctx, t, selected)
	case t.Namespaced:
		found = c.Cluster.listNamespaced(ctx, t, namespaces)
	default:
		found = c.Cluster.listClusterScoped(ctx, t, selected)
	}
	if isNew {
		// The restore may not have made the CRD.
		maps.DeleteFunc(found.errs, func(_ string, err error) bool { return apierrors.IsNotFound(err) })
	}
	return found
}

// splitUnlisted takes the error of each namespace whose list failed. It returns a Failure for the type, if there is
// any, and the objects that can be compared.
func splitUnlisted(
	t *catalog.Type, errs map[string]error, selected []*objects.Object,
) (failures []Failure, listed []*objects.Object) {
	if len(errs) == 0 {
		return nil, selected
	}
	first := slices.Min(slices.Collect(maps.Keys(errs)))
	failure := Failure{Err: fmt.Errorf("listing %s: %w", t, errs[first])}
	for _, o := range selected {
		if errs[o.ID.Namespace] != nil {
			failure.Objects = append(failure.Objects, o.ID)
		} else {
			listed = append(listed, o)
		}
	}
	return []Failure{failure}, listed
}

// defaultsOf returns the defaults of a custom type, or nil.
func (c *Comparison) defaultsOf(ctx context.Context, t *catalog.Type) *manifest.Schema {
	// The server publishes a CRD's schema a while after the CRD was written.
	if c.restored {
		if schema := c.restoredSchemaOf(t); schema != nil {
			return manifest.NewSchema(schema)
		}
	}
	defaults, _ := manifest.FetchSchema(ctx, c.Cluster.discovery.RESTClient(), t)
	return defaults
}

// restoredSchemaOf returns a type's OpenAPI schema from the folder, if a restore applies its CRD.
func (c *Comparison) restoredSchemaOf(t *catalog.Type) manifest.Map {
	crd := c.Types.pendingCRDs[t.GroupVersionKind()]
	if crd == nil && manifest.IsCustom(t) {
		for _, o := range c.Selected {
			if objects.IsCRD(o.ID) && o.ID.Name == t.QualifiedName() {
				crd = o
			}
		}
	}
	if crd == nil {
		return nil
	}
	return schemaOfVersion(crd, t.Version)
}

// addVerdicts sums up the verdicts of all types. A kind that the folder has in two versions is listed in both, and
// its extra objects count once.
func (c *Comparison) addVerdicts(verdicts []compare.Difference) {
	sensitiveKinds := objects.SensitiveKinds(c.Folder.Objects)
	seen := map[manifest.ID]bool{}
	for _, d := range verdicts {
		if seen[objects.Key(d.ID)] {
			continue
		}
		seen[objects.Key(d.ID)] = true
		d.Sensitive = d.Sensitive || sensitiveKinds[objects.KindOf(d.ID)]
		c.Add(d)
		if c.query.KeepVerdicts {
			c.Verdicts = append(c.Verdicts, d)
		}
	}
	c.Sort()
}
