package live

import (
	"cmp"
	"context"
	"slices"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/scope"
)

// Query says how a folder is compared with a cluster.
type Query struct {
	// Scope is in the folder's names, before Move.
	Scope scope.Scope
	// Namespace is that of the documents which state none. If it is empty, each of those is a Failure.
	Namespace string
	// ByName reads each document's object instead of listing its type, which is cheaper for a few. It finds no extras.
	ByName bool
	// Move renames namespaces.
	Move   map[string]string
	Ignore []manifest.Ignore
	// ControllerFields also compares the fields that a controller owns.
	ControllerFields bool
	// Rules are those of the mirror that writes the folder, or nil if they are not known.
	Rules *Rules
	// IsSource is true if the cluster is known to be the one that those rules mirror.
	IsSource bool
	// History is the folder's past, or nil if the caller has only one commit.
	History History
	// KeepVerdicts fills Comparison.Verdicts, which holds all live objects in memory.
	KeepVerdicts bool
	// HandChanges fills Comparison.HandChanges, which takes more requests.
	HandChanges bool
}

// Failure says why some objects could not be compared.
type Failure struct {
	Err error
	// Objects are the folder's. There may be none, if a list was needed only to find extra objects.
	Objects []manifest.ID
}

// Comparison is how a cluster differs from a folder, with all that a restore needs to plan.
type Comparison struct {
	compare.Result
	// Failures cost only their own objects, which are in no count of the Result.
	Failures []Failure
	// Verdicts has each object that was compared, also if it is unchanged. See Query.KeepVerdicts.
	Verdicts []compare.Difference
	// HandChanges are no differences, since Git may have them too. See Query.HandChanges.
	HandChanges HandChanges

	Cluster *Cluster
	Types   Types
	// Folder, Selected and Scope are in the cluster's names, after the query's Move.
	Folder *objects.Folder
	// Selected are the folder's objects in scope, apart from those that no cluster request could name.
	Selected []*objects.Object
	Scope    scope.Scope
	Ignore   []manifest.Ignore
	Move     map[string]string

	query  Query
	mirror mirror
	extras scope.Extras
	// unusable are the Failures that were known before anything was listed.
	unusable []Failure
	// restored is true once the folder's CRDs may have been applied.
	restored bool

	releases  releases
	installed installedReleases
	// comparedWhole are the releases whose Secrets are not compared one by one.
	comparedWhole map[manifest.ID]bool
	// ofOriginal are the keys of the objects that the copy of a release leaves to the original.
	ofOriginal map[manifest.ID]bool
}

// Compare lists the cluster's side of a folder from objects.Load, and compares the two. It changes the namespaces
// of the folder's objects to those that they have in the cluster.
func (c *Cluster) Compare(ctx context.Context, f *objects.Folder, q Query) (*Comparison, error) {
	served, err := c.Discover(ctx)
	if err != nil {
		return nil, err
	}
	comparison := &Comparison{Cluster: c, Folder: f, Ignore: q.Ignore, Move: q.Move, query: q}
	comparison.releases, comparison.installed = readReleases(f.Objects, q.Namespace), newInstalledReleases()
	comparison.comparedWhole, comparison.ofOriginal = map[manifest.ID]bool{}, map[manifest.ID]bool{}
	types := newTypes(served, f)
	comparison.Types = types.withCRDs(comparison.releases.chartCRDs(types))
	comparison.mirror = newMirror(q, comparison.Types.Registry())
	if err := comparison.selectObjects(ctx); err != nil {
		return nil, err
	}
	if err := comparison.compareAll(ctx); err != nil {
		return nil, err
	}
	return comparison, nil
}

// Again compares the same objects with the cluster as it is after a restore.
func (c *Comparison) Again(ctx context.Context) (*Comparison, error) {
	again := *c
	again.restored, again.installed = true, newInstalledReleases()
	if err := again.compareAll(ctx); err != nil {
		return nil, err
	}
	return &again, nil
}

// selectObjects sets Scope and Selected, and decides what may count as extra.
func (c *Comparison) selectObjects(ctx context.Context) error {
	q := c.query
	var documents scope.Documents
	documents.Add(c.Folder.Objects)
	leavesNamespacesOut := slices.ContainsFunc(c.Folder.Objects, c.Types.lacksNamespace)
	scope.AssignNamespaces(c.Folder.Objects, c.Types.Of, q.Namespace)
	c.Folder.ResolveSensitive(c.Types.Of)
	c.Scope = q.Scope
	c.Scope.Types = c.Types.Discovery
	named := c.releases.namedBy(c.Scope)
	c.Scope.Also = c.objectsOfReleases(named)
	selected, err := c.Scope.Select(c.Folder)
	if err != nil {
		return err
	}
	c.Selected, c.unusable = c.Types.splitUnusable(c.withUnplaced(selected, leavesNamespacesOut))

	if err := c.moveNamespaces(ctx); err != nil {
		return err
	}
	c.Scope.Namespaces = nil
	for _, namespace := range q.Scope.Namespaces {
		c.Scope.Namespaces = append(c.Scope.Namespaces, cmp.Or(q.Move[namespace], namespace))
	}
	if err := objects.CheckUnique(c.Selected); err != nil {
		return err
	}
	c.selectReleases(ctx)
	// The releases are in the cluster's names by now.
	c.Scope.Also = c.objectsOfReleases(named)
	documents.Add(c.Folder.Objects)
	c.extras = c.Scope.Extras(c.Folder, documents, c.mirror.selects)
	return nil
}

// withUnplaced adds the documents whose namespace is not known, since each may be in one of the scope's.
func (c *Comparison) withUnplaced(selected []*objects.Object, leavesNamespacesOut bool) []*objects.Object {
	anywhere := c.Scope
	anywhere.Namespaces = nil
	defaultIsInScope := c.query.Namespace == "" || slices.Contains(c.Scope.Namespaces, c.query.Namespace)
	for _, o := range c.Folder.Objects {
		isUnplaced := c.Types.lacksNamespace(o) || defaultIsInScope && c.Types.mayLackNamespace(o, leavesNamespacesOut)
		if isUnplaced && anywhere.Matches(o) && !slices.Contains(selected, o) {
			selected = append(selected, o)
		}
	}
	return selected
}
