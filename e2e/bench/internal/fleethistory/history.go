// Package fleethistory makes the history of a fleet as a hub would have written it. It also lists what each commit
// did, so that a benchmark can check its answers against something that Backflow did not compute.
package fleethistory

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

const (
	// Clusters is the size of the fleet.
	Clusters = 100
	// QuietCluster is the number of a cluster that changes only in the oldest commits.
	QuietCluster = Clusters - 1
	// RareAuthor makes changes only in the oldest commits.
	RareAuthor = "zoe"
	// Interval is the time from one commit to the next.
	Interval = 30 * time.Second
	// MinCommits is the shortest history that has every type of commit.
	MinCommits = 2 * oldestCommits

	oldestCommits = 500
)

// Change is what one commit did to one object.
type Change struct {
	Object *Object
	Time   time.Time
	Author string
	// Action is created, changed or deleted.
	Action string
	// ByPerson is false for the changes of controllers and of snapshots.
	ByPerson bool
	// OldTag and Tag are set if the change was to an image.
	OldTag, Tag string
}

// ClusterName returns the name of a cluster, which is also that of its GitTarget in the namespace bench.
func ClusterName(cluster int) string { return fmt.Sprint("cluster-", cluster) }

// Folder returns a cluster's folder.
func Folder(cluster int) string { return "clusters/" + ClusterName(cluster) }

// Write writes the commits of the branch main as input for git fast-import. The last one is made at end.
// It returns their changes, the oldest first.
// A longer history has the same objects as a shorter one, and begins with the same changes.
func Write(out io.Writer, commits int, end time.Time) ([]Change, error) {
	if commits < MinCommits {
		return nil, fmt.Errorf("a history needs at least %d commits, and not %d", MinCommits, commits)
	}
	w := &writer{
		out:    bufio.NewWriterSize(out, 1<<20),
		random: rand.New(rand.NewPCG(1, 2)),
	}
	for w.number = range commits {
		w.now = end.Truncate(time.Second).Add(-time.Duration(commits-1-w.number) * Interval)
		if w.number < Clusters {
			w.write(w.snapshot(w.number))
		} else {
			w.write(w.edit())
		}
	}
	return w.changes, w.out.Flush()
}
