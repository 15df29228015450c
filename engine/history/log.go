package history

import (
	"cmp"
	"context"
	"iter"
	"strings"
	"sync/atomic"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/scope"
)

// Log is a search for the commits that changed some objects.
type Log struct {
	Path string
	// Scope's selector is not used.
	Scope scope.Scope
	// Since and Until go by when a change happened, and not by its push. The zero time sets no limit.
	Since, Until time.Time
	// Author is any text within "Name <email>", in any case.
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

	// clock is set for each search.
	clock *clock
}

// Entry is a commit, with its changes to the objects in scope.
type Entry struct {
	*git.Revision
	Changes []Change
}

// Cluster is the name in the commit's Cluster trailer, or empty.
func (e Entry) Cluster() string { return clusterTrailer(e.Message) }

// clusterTrailer reads only the last paragraph, as Git does.
func clusterTrailer(message string) (cluster string) {
	message = strings.TrimSpace(strings.ReplaceAll(message, "\r\n", "\n"))
	lastParagraph := message[max(0, strings.LastIndex(message, "\n\n")):]
	for line := range strings.Lines(lastParagraph) {
		name, found := strings.CutPrefix(line, "Cluster: ")
		if found {
			cluster = strings.TrimSpace(name)
		}
	}
	return cluster
}

// Entries yields from a commit backwards. An error is the last thing that it yields.
func (l *Log) Entries(ctx context.Context, clone *git.Clone, from *git.Revision) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		l.WithoutCluster = 0
		l.OtherClusters = map[string]bool{}
		d := newDiffer(clone, l.Path, l.Scope)
		if err := l.search(ctx, d, from, func(e Entry) bool { return yield(e, nil) }); err != nil {
			yield(Entry{}, err)
		}
	}
}

// EverFinds reports whether any commit of the cluster changed an object in scope, whenever and by whomever. It is
// also true if the search fails.
func (l *Log) EverFinds(ctx context.Context, clone *git.Clone, from *git.Revision) bool {
	unbounded := &Log{Path: l.Path, Scope: l.Scope, Cluster: l.Cluster}
	for range unbounded.Entries(ctx, clone, from) {
		return true
	}
	return false
}

// search ends early if yield returns false.
func (l *Log) search(ctx context.Context, d *differ, from *git.Revision, yield func(Entry) bool) error {
	l.clock = newClock(d.clone)
	// This tells the differ where the newest commit has its kustomizations and symlinks.
	if _, err := d.diffTrees(git.Hash{}, from.Tree); err != nil {
		return err
	}
	filter := newPrefilter(ctx, d)
	defer filter.stop()
	commits, err := l.listCommits(ctx, d.clone, from, filter)
	if err != nil {
		return err
	}
	for i, commit := range commits {
		l.Searched.Add(1)
		other := l.otherCluster(commit.Revision)
		if other != "" {
			l.OtherClusters[other] = true
		}
		if filter.drops(commit) {
			continue
		}
		changes, err := l.changesOf(d, commit, commits[i+1:])
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if len(changes) == 0 {
			continue
		}
		if !yield(Entry{commit.Revision, changes}) {
			break
		}
	}
	return nil
}

// listCommits returns the commits to search, and starts the prefilter on them.
func (l *Log) listCommits(
	ctx context.Context, clone *git.Clone, from *git.Revision, filter *prefilter,
) ([]*node, error) {
	tip, shallow, err := readGraph(ctx, clone, from, l.Since, func(commit *node) {
		if l.wants(commit.Revision) {
			filter.add(commit)
		}
	})
	l.Shallow = l.Shallow || shallow
	if err != nil {
		return nil, err
	}
	filter.flush()
	return newestFirst(tip), nil
}

// changesOf returns those of a commit's changes that are to be listed.
func (l *Log) changesOf(d *differ, commit *node, older []*node) ([]Change, error) {
	if !l.wants(commit.Revision) {
		return nil, d.skipCommit(commit)
	}
	changes, err := d.diffCommit(commit, older)
	if len(changes) > 0 && l.Cluster != "" && clusterTrailer(commit.Message) == "" {
		l.WithoutCluster++
		return nil, err
	}
	return changes, err
}

// Admits is for a caller that finds the changes in scope by itself, and knows when they happened. It reports whether
// the log would list their commit, and counts one that lacks only a Cluster trailer.
func (l *Log) Admits(commit *git.Revision, happened time.Time) bool {
	if !l.matchesAuthor(commit.Author) || l.otherCluster(commit) != "" || !l.includes(happened) {
		return false
	}
	if l.Cluster != "" && clusterTrailer(commit.Message) == "" {
		l.WithoutCluster++
		return false
	}
	return true
}

// wants is also true for a commit that names no cluster, so that it can be counted.
func (l *Log) wants(commit *git.Revision) bool {
	return l.matchesAuthor(commit.Author) && l.otherCluster(commit) == "" && l.isInPeriod(commit)
}

func (l *Log) isInPeriod(commit *git.Revision) bool {
	if l.Since.IsZero() && l.Until.IsZero() {
		return true
	}
	return l.includes(l.clock.timeOf(commit))
}

func (l *Log) includes(happened time.Time) bool {
	return !happened.Before(l.Since) && (l.Until.IsZero() || !happened.After(l.Until))
}

// otherCluster returns the cluster that a commit names, unless that is the wanted one or any is wanted.
func (l *Log) otherCluster(commit *git.Revision) string {
	if l.Cluster == "" {
		return ""
	}
	cluster := clusterTrailer(commit.Message)
	if strings.EqualFold(cluster, l.Cluster) {
		return ""
	}
	return cluster
}

func (l *Log) matchesAuthor(p git.Person) bool {
	return l.Author == "" || strings.Contains(strings.ToLower(p.Name+" <"+p.Email+">"), strings.ToLower(l.Author))
}
