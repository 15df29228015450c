package restore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Query says how a folder is held against a cluster.
type Query struct {
	// Scope is in the folder's names, before Move.
	Scope Scope
	// Namespace is that of documents which state none.
	Namespace string
	// Move renames namespaces.
	Move   map[string]string
	Ignore []manifest.Ignore
}

// Comparison is a folder held against a cluster, or against another folder.
type Comparison struct {
	// Differences are in order of identity.
	Differences []*Difference
	Unchanged   int
	// Unverified are the objects whose encrypted values were not compared, for want of a key.
	Unverified []manifest.ID

	cluster *Cluster
	kinds   kinds
	scope   Scope
	// wanted are the objects in scope, and all those of the folder.
	wanted, all []*object
	setAside    []manifest.ID
}

// Query reads the cluster's side of a folder, and compares the two. It takes the folder over.
func (c *Cluster) Query(ctx context.Context, f *Folder, q Query) (*Comparison, error) {
	k, err := c.discover(f.objects)
	if err != nil {
		return nil, err
	}
	for _, o := range f.objects {
		// Kustomize gives a namespace to every kind that it does not know.
		if t := k.of(o.id); t != nil && !t.Namespaced {
			o.setNamespace("")
		} else if t != nil && o.id.Namespace == "" {
			o.setNamespace(q.Namespace)
		}
		// Only the cluster knows an irregular plural.
		if t := k.of(o.id); t != nil && f.sensitive.Has(*t) {
			o.sensitive = true
		}
	}
	result := &Comparison{cluster: c, kinds: k, scope: q.Scope, all: f.objects, setAside: f.setAside}
	result.scope.aliases = k.aliases
	if result.wanted, err = result.scope.narrow(f.objects, f.path); err != nil {
		return nil, err
	}
	if err := result.move(q.Move); err != nil {
		return nil, err
	}
	for _, o := range result.wanted {
		if k.of(o.id) == nil {
			return nil, k.unknown(o)
		}
	}
	if err := checkUnique(result.wanted); err != nil {
		return nil, err
	}
	return result, result.compareLive(ctx, q.Ignore)
}

// listings returns the namespaces to list of each type: those of the folder's that the scope reaches.
func (c *Comparison) listings() map[*catalog.Type][]string {
	namespaces, types := map[string]bool{}, map[*catalog.Type]bool{}
	for _, o := range c.all {
		if isNamespace(o.id) {
			namespaces[o.id.Name] = true
		}
		namespaces[o.id.Namespace] = true
	}
	for _, o := range c.wanted {
		types[c.kinds.of(o.id)] = true
	}
	for _, o := range c.all {
		// A namespace may have only extra objects of a type that the folder has elsewhere.
		if t := c.kinds.of(o.id); t != nil && len(c.scope.Refs) == 0 && (t.Namespaced || len(c.scope.Namespaces) == 0) {
			types[t] = true
		}
	}
	reached := slices.DeleteFunc(slices.Sorted(maps.Keys(namespaces)), func(namespace string) bool {
		return namespace == "" || len(c.scope.Namespaces) > 0 && !slices.Contains(c.scope.Namespaces, namespace)
	})
	listings := map[*catalog.Type][]string{}
	for t := range types {
		if c.kinds.awaited[t] == nil {
			listings[t] = reached
		}
	}
	return listings
}

func (c *Comparison) compareLive(ctx context.Context, ignore []manifest.Ignore) error {
	wanted, known, sensitive := map[manifest.ID]*object{}, map[manifest.ID]bool{}, map[string]bool{}
	for _, o := range c.wanted {
		wanted[o.id] = o
	}
	for _, o := range c.all {
		known[key(o.id)] = true
		sensitive[kindOf(o.id).String()] = sensitive[kindOf(o.id).String()] || o.sensitive
	}
	for _, id := range c.setAside {
		known[key(id)] = true
	}
	// What is set aside may state no namespace.
	inGit := func(id manifest.ID) bool {
		return known[key(id)] || known[manifest.ID{Group: id.Group, Kind: id.Kind, Name: id.Name}]
	}
	var mu sync.Mutex
	found := map[*object]bool{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency / 4)
	for t, namespaces := range c.listings() {
		group.Go(func() error {
			items, err := c.cluster.list(ctx, t, namespaces)
			if apierrors.IsForbidden(err) && !t.Namespaced {
				items, err = c.getEach(ctx, t)
			}
			if err != nil {
				return fmt.Errorf("listing %s: %w", t, err)
			}
			schema, _ := manifest.FetchSchema(ctx, c.cluster.discovery.RESTClient(), t)
			for _, item := range items {
				id := manifest.ID{Group: t.Group, Kind: t.Kind, Namespace: item.GetNamespace(), Name: item.GetName(), Version: t.Version}
				l, o := newLive(t, item, schema, ignore), wanted[id]
				d := l.compare(o)
				mu.Lock()
				if o != nil {
					found[o] = true
					c.note(o, d)
				} else if !inGit(id) && l.isAuthored() && c.scope.has(id, item.Object) {
					known[key(id)], d.ID, d.sensitive = true, id, sensitive[kindOf(id).String()]
					c.Differences = append(c.Differences, d)
				}
				mu.Unlock()
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, o := range c.wanted {
		if !found[o] {
			c.note(o, missing(o))
		}
	}
	c.sort()
	return nil
}

// getEach serves those who may read their own Namespace, but list none.
func (c *Comparison) getEach(ctx context.Context, t *catalog.Type) (items []*unstructured.Unstructured, _ error) {
	for _, o := range c.wanted {
		if c.kinds.of(o.id) != t {
			continue
		}
		if item, err := c.cluster.resource(t, "").Get(ctx, o.id.Name, metav1.GetOptions{}); err == nil {
			items = append(items, item)
		} else if !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return items, nil
}

// note takes what was found of a folder's object. The difference may be nil.
func (c *Comparison) note(o *object, d *Difference) {
	if d != nil {
		c.Differences = append(c.Differences, d)
	} else if o.locked == nil {
		c.Unchanged++
	}
	if o.locked != nil && (d == nil || d.State == Changed) {
		c.Unverified = append(c.Unverified, o.id)
	}
}

func (c *Comparison) sort() {
	slices.SortFunc(c.Differences, func(a, b *Difference) int { return compareIDs(a.ID, b.ID) })
	slices.SortFunc(c.Unverified, compareIDs)
}
