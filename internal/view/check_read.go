package view

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/inventory"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/policy/scan"
)

// CheckQuery says what to check with no hub.
type CheckQuery struct {
	// Path is a cluster's folder, or one that holds those of several.
	Path string
	// Cluster is set if Path is known to be this cluster's folder.
	Cluster string
	// Clusters limits the check to some, by their names or their folders.
	Clusters []string
	// These are as in scan.Options.
	Namespace string
	Sensitive catalog.Names
	Mirrored  []string
}

// Checker runs checks on each cluster in a folder, and follows later commits by their differences. It is not safe for
// concurrent use.
type Checker struct {
	scanner *scan.Scanner
	query   CheckQuery

	// folders has all that the last update scanned, by their paths and those that they leave out.
	folders  map[string]*scan.Folder
	clusters []checkedCluster
	// lacksCommits is true if a deeper clone could name more clusters.
	lacksCommits bool
}

type checkedCluster struct {
	clusterDir
	*scan.Folder
}

// CheckedFolder is the result for one cluster's folder.
type CheckedFolder struct {
	// Cluster is the name that the mirror's commits give. Where none does, it is the path if the folder repeats the
	// objects of those beside it, and else empty.
	Cluster, Path string
	scan.Result
	// Unmirrored are the kinds that were looked for, and that the folder has none of.
	Unmirrored []schema.GroupKind
}

// NewChecker returns a Checker that has read nothing.
func NewChecker(scanner *scan.Scanner, query CheckQuery) *Checker {
	return &Checker{scanner: scanner, query: query}
}

// Update judges the folder at a commit. The origins of older findings are left to Blame.
func (c *Checker) Update(ctx context.Context, clone *git.Clone, commit git.Hash) error {
	return c.update(ctx, clone, commit, func(f *scan.Folder) error { return f.Scan(ctx, clone, commit) })
}

// UpdateAt is Update for a moment, and returns its commit. That has a tree only if no commit has the moment's state.
func (c *Checker) UpdateAt(ctx context.Context, clone *git.Clone, moment history.Moment) (git.Commit, error) {
	commit := moment.Newest().Hash
	if moment.IsOutOfOrder() {
		state, exact, err := moment.Read(clone, c.query.Path)
		if err != nil {
			return git.Commit{}, err
		}
		if !exact {
			judge := func(f *scan.Folder) error { return f.ScanComposed(ctx, clone, state) }
			return state, c.update(ctx, clone, state.Hash, judge)
		}
		commit = state.Hash
	}
	return git.Commit{Hash: commit}, c.Update(ctx, clone, commit)
}

func (c *Checker) update(ctx context.Context, clone *git.Clone, commit git.Hash, judge func(*scan.Folder) error) error {
	c.clusters, c.lacksCommits = nil, false
	dirs := []clusterDir{{cluster: c.query.Cluster, dir: c.query.Path, isExact: true}}
	if c.query.Cluster == "" {
		revision, err := clone.Revision(commit)
		if err != nil {
			return err
		}
		if dirs, c.lacksCommits, err = findClusterDirs(ctx, clone, revision, c.query.Path); err != nil {
			return err
		}
	}
	// What is in no cluster's folder is checked too.
	if !slices.ContainsFunc(dirs, func(d clusterDir) bool { return d.dir == c.query.Path }) {
		dirs = append(dirs, clusterDir{dir: c.query.Path})
	}
	u := checkUpdate{Checker: c, judge: judge, used: map[string]*scan.Folder{}}
	for _, d := range dirs {
		if err := u.add(d, dirsWithin(d.dir, dirs)); err != nil {
			c.clusters = nil
			return err
		}
	}
	c.folders = u.used
	slices.SortStableFunc(c.clusters, func(a, b checkedCluster) int { return compareNames(a.cluster, b.cluster) })
	return c.keepChosen(slices.Concat(dirs, u.guessed))
}

// dirsWithin returns those of some folders that are within another, sorted.
func dirsWithin(dir string, all []clusterDir) (within []string) {
	for _, other := range all {
		if other.dir != dir && isWithin(other.dir, dir) {
			within = append(within, other.dir)
		}
	}
	slices.Sort(within)
	return within
}

// checkUpdate is one call of Checker.update.
type checkUpdate struct {
	*Checker
	judge   func(*scan.Folder) error
	used    map[string]*scan.Folder
	guessed []clusterDir
}

// add judges a folder without some inner ones. If it turns out to hold several clusters, each is judged by itself.
func (u *checkUpdate) add(d clusterDir, except []string) error {
	if d.isExact && !u.isChosen(d) {
		return nil
	}
	key := strings.Join(append([]string{d.dir}, except...), "\x00")
	f := u.folders[key]
	if f == nil {
		f = u.scanner.Folder(scan.Options{
			Path: d.dir, Except: except,
			Namespace: u.query.Namespace, Sensitive: u.query.Sensitive, Mirrored: u.query.Mirrored,
		})
	}
	u.used[key] = f
	if err := u.judge(f); err != nil {
		return err
	}
	inner := guessClusterDirs(d, f)
	if len(inner) == 0 {
		u.clusters = append(u.clusters, checkedCluster{d, f})
		return nil
	}
	u.guessed = append(u.guessed, inner...)
	for _, guessed := range inner {
		within := slices.DeleteFunc(slices.Clone(except), func(dir string) bool { return !isWithin(dir, guessed.dir) })
		if err := u.add(guessed, within); err != nil {
			return err
		}
	}
	rest := clusterDir{dir: d.dir, isExact: true}
	return u.add(rest, slices.Concat(except, dirsWithin(d.dir, inner)))
}

// guessClusterDirs returns the folders in one that no mirror recorded, which repeat one another's objects.
func guessClusterDirs(d clusterDir, f *scan.Folder) (dirs []clusterDir) {
	if d.isExact {
		return nil
	}
	var items []inventory.Item
	for id, place := range f.Places() {
		items = append(items, inventory.Item{Object: &inventory.Object{ID: id}, Place: place})
	}
	for _, dir := range foldersLikeClusters(d.dir, items) {
		dirs = append(dirs, clusterDir{cluster: dir, dir: dir, isExact: true})
	}
	return dirs
}

func (d clusterDir) isNamed(name string) bool {
	return d.cluster != "" && (strings.EqualFold(name, d.cluster) || strings.TrimSuffix(name, "/") == d.dir)
}

func (c *Checker) isChosen(d clusterDir) bool {
	return len(c.query.Clusters) == 0 || slices.ContainsFunc(c.query.Clusters, d.isNamed)
}

// keepChosen fails on a name that fits nothing, so that a typing mistake does not pass for a cluster with no findings.
func (c *Checker) keepChosen(all []clusterDir) error {
	c.clusters = slices.DeleteFunc(c.clusters, func(k checkedCluster) bool { return !c.isChosen(k.clusterDir) })
	for _, name := range c.query.Clusters {
		if slices.ContainsFunc(c.clusters, func(k checkedCluster) bool { return k.isNamed(name) }) {
			continue
		}
		var names []string
		for _, d := range all {
			if d.cluster != "" {
				names = append(names, d.cluster)
			}
		}
		slices.SortFunc(names, compareNames)
		known := "no commit names one, so give its folder as the path"
		if len(names) > 0 {
			known = fmt.Sprintf("the folder has %s", phrase.Abridge(slices.Compact(names), 10))
		}
		return notFoundf("there is no cluster %.80q; %s", name, known)
	}
	return nil
}

// IDs returns the objects of all clusters.
func (c *Checker) IDs() iter.Seq[manifest.ID] {
	return func(yield func(manifest.ID) bool) {
		for _, k := range c.clusters {
			for id := range k.Places() {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// HasNamespace reports whether a cluster has an object in a namespace, or that Namespace.
func (c *Checker) HasNamespace(namespace string) bool {
	for id := range c.IDs() {
		if isInNamespace(id, namespace) {
			return true
		}
	}
	return false
}

// LacksCommits reports whether commits that the clone lacks could have named more clusters in the last update.
func (c *Checker) LacksCommits() bool { return c.lacksCommits }

// Blame is scan.Folder.Blame for all clusters. The limit holds for each.
func (c *Checker) Blame(ctx context.Context, clone *git.Clone, limit time.Duration) (scan.Progress, error) {
	all := scan.Done
	for _, k := range c.clusters {
		progress, err := k.Blame(ctx, clone, limit)
		if err != nil {
			return progress, err
		}
		if progress != scan.Done && all != scan.Unfinished {
			all = progress
		}
	}
	return all, nil
}

// Folders returns the results of the last update, in the order of the clusters' names. An empty folder has none.
func (c *Checker) Folders() (folders []CheckedFolder) {
	for _, k := range c.clusters {
		if result := k.Result(); result.Objects+len(result.Findings) > 0 {
			folders = append(folders, CheckedFolder{k.cluster, k.dir, result, k.Unmirrored()})
		}
	}
	return folders
}
