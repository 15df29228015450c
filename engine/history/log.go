package history

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/restore"
)

// Log is a search for the commits that changed some objects.
type Log struct {
	Path string
	// Scope's selector is not used.
	Scope restore.Scope
	Since time.Time
	// Author is a part of "Name <email>", in any case.
	Author string
	// Cluster is the name in a commit's Cluster trailer, in any case.
	Cluster string

	// Searched counts commits, and may be read during the search.
	Searched atomic.Int64
	// Shallow is set if the search met the edge of a shallow clone.
	Shallow bool
	// With Cluster, WithoutCluster counts the commits that were left out only because they have no such trailer,
	// and OtherClusters has the names that the trailers of other commits give.
	WithoutCluster int
	OtherClusters  map[string]bool
}

// Entry is a commit, with its changes to the objects in scope.
type Entry struct {
	*remote.Revision
	Changes []Change
}

// Cluster is the one that the commit's trailer names, if it has that.
func (e Entry) Cluster() string { return clusterOf(e.Revision) }

func clusterOf(r *remote.Revision) (cluster string) {
	message := strings.TrimSpace(strings.ReplaceAll(r.Message, "\r\n", "\n"))
	for line := range strings.Lines(message[max(0, strings.LastIndex(message, "\n\n")):]) {
		if name, ok := strings.CutPrefix(line, "Cluster: "); ok {
			cluster = strings.TrimSpace(name)
		}
	}
	return cluster
}

// Entries yields from a commit backwards. An error is the last thing that it yields.
func (l *Log) Entries(ctx context.Context, a *remote.Archive, from *remote.Revision) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		l.WithoutCluster, l.OtherClusters = 0, map[string]bool{}
		c := newComparer(a, l.Path, l.Scope)
		err := c.start(from.Tree)
		s := newSieve(ctx, c)
		defer s.stop()
		var order []*node
		if err == nil {
			order, err = l.graph(ctx, a, from, s)
		}
		for i := 0; err == nil && i < len(order); i++ {
			l.Searched.Add(1)
			l.noteCluster(order[i].Revision)
			if s.drops(order[i]) {
				continue
			}
			var changes []Change
			changes, err = c.commit(order[i:], l.wants(order[i].Revision))
			if len(changes) > 0 && l.Cluster != "" && clusterOf(order[i].Revision) == "" {
				l.WithoutCluster++
				changes = nil
			}
			if err = cmp.Or(err, ctx.Err()); err == nil && len(changes) > 0 && !yield(Entry{order[i].Revision, changes}, nil) {
				return
			}
		}
		if err != nil {
			yield(Entry{}, err)
		}
	}
}

// EverFinds reports whether any commit of the cluster changed an object in scope, whenever and by whomever.
func (l *Log) EverFinds(ctx context.Context, a *remote.Archive, from *remote.Revision) bool {
	for range (&Log{Path: l.Path, Scope: l.Scope, Cluster: l.Cluster}).Entries(ctx, a, from) {
		return true
	}
	return false
}

// wants also takes a commit that names no cluster, so that it can be counted.
func (l *Log) wants(r *remote.Revision) bool { return l.byAuthor(r.Author) && l.otherCluster(r) == "" }

// otherCluster returns the cluster that a commit names, unless that is the wanted one.
func (l *Log) otherCluster(r *remote.Revision) string {
	if l.Cluster == "" {
		return ""
	}
	if cluster := clusterOf(r); !strings.EqualFold(cluster, l.Cluster) {
		return cluster
	}
	return ""
}

func (l *Log) noteCluster(r *remote.Revision) {
	if other := l.otherCluster(r); other != "" {
		l.OtherClusters[other] = true
	}
}

func (l *Log) byAuthor(p remote.Person) bool {
	return l.Author == "" || strings.Contains(strings.ToLower(p.Name+" <"+p.Email+">"), strings.ToLower(l.Author))
}

type node struct {
	*remote.Revision
	parents  []*node
	children int
	// beyond is set for a commit that is too old, or whose parents are missing.
	beyond bool
	// dull is the sieve's verdict, once sifted is closed.
	dull   bool
	sifted chan struct{}
}

// graph lists the commits to search, newest first, and never a parent before its
// child: the hub makes many commits a second, and people's clocks are wrong.
func (l *Log) graph(ctx context.Context, a *remote.Archive, from *remote.Revision, s *sieve) (order []*node, _ error) {
	tip := &node{Revision: from}
	nodes := map[remote.Hash]*node{from.Hash: tip}
	for stack := []*node{tip}; len(stack) > 0 && ctx.Err() == nil; {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if n.beyond = n.Committed.Before(l.Since); n.beyond {
			continue
		}
		for _, hash := range n.Parents {
			parent := nodes[hash]
			if parent == nil {
				r, err := a.Parent(hash)
				if errors.Is(err, remote.ErrShallow) {
					n.beyond, l.Shallow = true, true
					continue
				} else if err != nil {
					return nil, err
				}
				parent = &node{Revision: r}
				nodes[hash], stack = parent, append(stack, parent)
			}
			n.parents = append(n.parents, parent)
			parent.children++
		}
		if l.wants(n.Revision) {
			s.add(n)
		}
	}
	s.flush()
	for ready := []*node{tip}; len(ready) > 0; {
		n := slices.MaxFunc(ready, func(a, b *node) int { return a.Committed.Compare(b.Committed) })
		order, ready = append(order, n), slices.DeleteFunc(ready, func(other *node) bool { return other == n })
		for _, parent := range n.parents {
			if parent.children--; parent.children == 0 {
				ready = append(ready, parent)
			}
		}
	}
	return order, ctx.Err()
}
