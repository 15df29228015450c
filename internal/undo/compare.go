package undo

import (
	"context"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/repository"
)

// Options say how the changes are taken back.
type Options struct {
	// Repository may have a target, which gives the default namespace, the ignored fields and the sensitive types.
	Repository *repository.Repository
	// Folder is from ReadFolder.
	Folder *objects.Folder
	// Namespace is that of the context.
	Namespace        string
	ControllerFields bool
	// IsSource is true if the commits came from this cluster. Its own objects, such as CoreDNS, are then not skipped.
	IsSource bool
	// Overwrite also takes back what was changed again later.
	Overwrite bool
	// Note is told what the user should know, as a sentence without its full stop.
	Note func(string)
}

// ReadFolder returns the folder as the newest commit left it, with the state that tells which cluster it came from.
// An empty folder tells nothing, so then it is the folder before that commit.
func (c *Changes) ReadFolder(
	ctx context.Context, reader *repository.Reader,
) (state *repository.State, folder *objects.Folder, err error) {
	newest := c.Commits[0]
	for _, hash := range slices.Concat([]git.Hash{newest.Hash}, newest.Parents) {
		if state, err = reader.Read(ctx, hash.String()); err != nil {
			return nil, nil, err
		}
		if folder = objects.Read(state.Commit.Tree, c.path); len(folder.Objects) > 0 {
			break
		}
	}
	return state, folder, nil
}

// Compare returns how the cluster differs from what it would be without the changes, and what cannot be taken back.
// The objects to delete are the extra ones, so the comparison must be planned with Prune.
//
// The cluster is read once. What an object becomes is made from the very version that the plan then changes.
func (c *Changes) Compare(ctx context.Context, config *rest.Config, options Options) (*live.Comparison, []Left, error) {
	chains, err := c.chains()
	if err != nil {
		return nil, nil, err
	}
	comparison, err := c.compareReferences(ctx, config, chains, options)
	if err != nil {
		return nil, nil, err
	}
	for _, chain := range chains {
		chain.alignWithReference()
	}
	r := newReviser(comparison, chains, options)
	r.left = slices.Clone(c.unusable)
	if err := r.reviseAll(ctx); err != nil {
		return nil, nil, err
	}
	comparison.Scope.Refs = c.refsTo(chains, options.IsSource)
	return comparison, r.left, c.addNamespaces(comparison, options.Folder)
}

// compareReferences compares each object's latest version with the cluster.
func (c *Changes) compareReferences(
	ctx context.Context, config *rest.Config, chains []chain, options Options,
) (*live.Comparison, error) {
	folder, err := c.referenceFolder(chains, options)
	if err != nil {
		return nil, err
	}
	cluster, err := live.NewCluster(config)
	if err != nil {
		return nil, err
	}
	asked := live.Query{Scope: c.scope, Namespace: options.Namespace}
	query, err := options.Repository.CompleteQuery(ctx, cluster, asked, options.Note)
	if err != nil {
		return nil, err
	}
	return cluster.Compare(ctx, folder, live.Query{
		Namespace:        query.Namespace,
		Ignore:           query.Ignore,
		ControllerFields: options.ControllerFields,
		KeepVerdicts:     true,
		// With no rule, no object that the commits did not touch can count as extra.
		Rules: &live.Rules{},
	})
}

// referenceFolder has each object's latest version. It refuses a folder that has one of the objects twice, as that of
// a whole fleet does, since there is then no telling which cluster the commits are about.
func (c *Changes) referenceFolder(chains []chain, options Options) (*objects.Folder, error) {
	folder := &objects.Folder{Path: c.path}
	isTouched := map[manifest.ID]bool{}
	for _, chain := range chains {
		folder.Objects = append(folder.Objects, chain.reference())
		isTouched[objects.Key(chain.id())] = true
	}
	folder.MarkSensitive(slices.Concat(catalog.Sensitive(), options.Repository.SensitiveTypes()))
	touched := slices.DeleteFunc(slices.Clone(options.Folder.Objects), func(o *objects.Object) bool {
		return !isTouched[objects.Key(o.ID)]
	})
	return folder, objects.CheckUnique(touched)
}

// refsTo returns the scope that the planner sees. It skips a cluster's own objects and finished Jobs unless the scope
// names them. A change to the former is taken back in its own cluster, but they are never deleted unasked.
func (c *Changes) refsTo(chains []chain, isSource bool) []scope.Ref {
	refs := slices.Clone(c.scope.Refs)
	added := map[scope.Ref]bool{}
	for _, chain := range chains {
		id := chain.id()
		ref := scope.Ref{Type: id.Kind + "." + id.Group}
		if isSource && chain.oldest().hasBefore() && id.Kind != "Job" && id.Kind != "Pod" {
			ref.Name = id.Name
		}
		if !added[ref] {
			added[ref] = true
			refs = append(refs, ref)
		}
	}
	return refs
}

// addNamespaces gives the planner the documents of the Namespaces that it may have to make for returning objects.
// Without them, a Namespace would return without its labels.
func (c *Changes) addNamespaces(comparison *live.Comparison, folder *objects.Folder) error {
	needed := map[string]bool{}
	for _, d := range comparison.Differences {
		needed[d.ID.Namespace] = needed[d.ID.Namespace] || d.State == compare.Missing
	}
	for _, o := range folder.Objects {
		if !objects.IsNamespace(o.ID) || !needed[o.ID.Name] {
			continue
		}
		loaded, err := o.Loaded(c.opener)
		if err != nil {
			return err
		}
		if contentOf(loaded).DecryptErr == nil {
			comparison.Folder.Objects = append(comparison.Folder.Objects, loaded)
		}
	}
	return nil
}
