package repository

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Folder is a folder's objects at one moment, with the history that led there.
type Folder struct {
	*objects.Folder
	State *State

	options FolderOptions
	// namespace is that of the documents which state none, once the folder has been compared with a cluster.
	namespace string
}

// FolderOptions say how to read a folder.
type FolderOptions struct {
	// Opener may be nil.
	Opener *seal.Opener
	// KeepDamaged goes on after an encrypted document that is damaged. See objects.LoadSealed.
	KeepDamaged bool
	// Variables are values for Flux's variables. NoVariables takes each ${...} for plain text instead.
	Variables   map[string]string
	NoVariables bool
	// Note is told what the user should know, as a sentence without its full stop.
	Note func(string)
}

// LoadFolder reads any folder of the state into objects. It marks those that the target's hub treats as sensitive, so
// that their values are masked even where a file is plain.
func (s *State) LoadFolder(ctx context.Context, path string, options FolderOptions) (*Folder, error) {
	load := objects.Load
	if options.KeepDamaged {
		load = objects.LoadSealed
	}
	loaded, err := load(s.Commit.Tree, path, options.Opener)
	if err != nil {
		return nil, err
	}
	loaded.MarkSensitive(s.reader.SensitiveTypes())
	f := &Folder{Folder: loaded, State: s, options: options}
	if options.NoVariables {
		for _, o := range f.Objects {
			o.MarkPlain()
		}
	}
	if len(options.Variables) == 0 {
		return f, nil
	}
	// A shell script in a mirrored object may use the same name as a variable.
	templates := slices.DeleteFunc(slices.Clone(f.Objects), func(o *objects.Object) bool { return !o.IsTemplate() })
	if err := f.MarkPlainText(ctx, templates); err != nil {
		return nil, err
	}
	if err := f.Substitute(options.Variables); err != nil {
		return nil, fmt.Errorf("--var: %w", err)
	}
	return f, nil
}

// Compare compares the folder with a cluster. A target says which fields are ignored, which objects can be extra, and
// where the documents that state no namespace belong.
func (f *Folder) Compare(ctx context.Context, config *rest.Config, query live.Query) (*live.Comparison, error) {
	cluster, err := live.NewCluster(config)
	if err != nil {
		return nil, err
	}
	repo := f.State.reader.Repository
	target, err := repo.completeQuery(ctx, cluster, &query, f.options.Note)
	if err != nil {
		return nil, err
	}
	if query.Rules != nil {
		query.Rules.Hidden, err = f.State.hiddenPaths(ctx, target)
		if err != nil {
			return nil, err
		}
	}
	f.namespace = query.Namespace
	query.History = f
	return cluster.Compare(ctx, f.Folder, query)
}

// CompleteQuery adds the target's rules and ignored fields to a query, and chooses its default namespace. It tells note
// what the user should know.
func (r *Repository) CompleteQuery(
	ctx context.Context, cluster *live.Cluster, query live.Query, note func(string),
) (live.Query, error) {
	_, err := r.completeQuery(ctx, cluster, &query, note)
	return query, err
}

// completeQuery returns nil without a target.
func (r *Repository) completeQuery(
	ctx context.Context, cluster *live.Cluster, query *live.Query, note func(string),
) (target *targetRules, err error) {
	if r.Target != nil {
		target, err = readTargetRules(ctx, r, cluster)
		if err != nil {
			return nil, err
		}
		for _, text := range target.notes {
			note(text)
		}
		query.Rules = target.rules
	}
	query.Namespace = chooseNamespace(target, query.Scope.Namespaces, query.Namespace)
	query.Ignore = r.IgnoredFields()
	return target, nil
}

func readTargetRules(ctx context.Context, repo *Repository, cluster *live.Cluster) (*targetRules, error) {
	in, err := repo.Target.readRuleInputs(ctx)
	if err != nil {
		return nil, err
	}
	target, err := compileRules(in, func() (map[string]manifest.Labels, error) { return cluster.NamespaceLabels(ctx) })
	if err != nil {
		return nil, err
	}
	// The rules say nothing about what was written to another folder.
	if target.rules != nil && !repo.isTargetPath() {
		target.rules.Exact = false
	}
	return &target, nil
}

// chooseNamespace returns the namespace of the documents that state none, or "" if that cannot be told. The target
// may be nil.
func chooseNamespace(target *targetRules, asked []string, ofContext string) string {
	switch {
	case target != nil && target.namespace != "":
		return target.namespace
	case len(asked) == 1:
		return asked[0]
	case target != nil:
		// The context's namespace has nothing to do with a target.
		return ""
	}
	return ofContext
}

// NeverHad implements live.History.
func (f *Folder) NeverHad(ctx context.Context, ids []manifest.ID) ([]manifest.ID, error) {
	never, shallow, err := f.State.NeverHad(ctx, ids, f.namespace)
	if shallow {
		f.options.Note("The clone is shallow, so an object that only older commits have counts as never mirrored; " +
			"run git fetch --unshallow")
	}
	return never, err
}

// MarkPlainText implements live.History.
func (f *Folder) MarkPlainText(ctx context.Context, documents []*objects.Object) error {
	literals, shallow, err := f.State.Literals(ctx, documents, f.options.Opener)
	if shallow {
		f.options.Note("The clone is shallow, so a ${...} that a mirror wrote may be taken for a variable; " +
			"run git fetch --unshallow")
	}
	for o, texts := range literals {
		o.MarkPlainTexts(texts)
	}
	return err
}
