package view

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/historytest"
)

// randomHistory makes commits and queries from a seed.
type randomHistory struct {
	*rand.Rand
	t       *testing.T
	repo    *historytest.Repo
	minutes int
	// commits are on the branch, oldest first.
	commits []string
}

func pick[T any](r *randomHistory, among ...T) T { return among[r.IntN(len(among))] }

func minute(n int) time.Time { return historytest.Start().Add(time.Duration(n) * time.Minute) }

func (r *randomHistory) object() historytest.Object {
	namespace, name, value := pick(r, "shop", "yard"), pick(r, "api", "web"), fmt.Sprint(r.IntN(3))
	return pick(r,
		historytest.Deployment(namespace, name, "image:"+value, 1),
		historytest.ConfigMap(namespace, name, value),
		historytest.ConfigMap(namespace, name, value),
		historytest.Secret(namespace, name, value),
		historytest.ClusterRole(name),
		historytest.NewObject("v1", "Namespace", "", namespace, ""),
	)
}

func (r *randomHistory) commit() historytest.Commit {
	cluster, o := pick(r, "east", "west"), r.object()
	commit := historytest.Mirror(cluster, pick(r, "alice", "Bob"), o)
	file, folder := o.File(cluster), historytest.Folder(cluster)
	switch r.IntN(14) {
	case 0, 1:
		commit.Files[file] = ""
	case 2:
		commit.Files = historytest.Files{file: "", folder + "/moved.yaml": o.YAML}
	case 3:
		commit.Files = historytest.Files{folder + "/bundle.yaml": o.YAML + "---\n" + r.object().YAML}
	case 4:
		commit.Files[file] += pick(r, "broken: [\n", "# a comment\n")
	case 5:
		commit.Files[o.File(pick(r, "east", "west"))] = o.YAML
		commit.Files["README.md"] = fmt.Sprint(r.minutes)
	case 6:
		commit.Files = historytest.Files{
			"base/kustomization.yaml": "resources: [object.yaml]\n", "base/object.yaml": o.YAML,
			"clusters/north/kustomization.yaml": "resources: [../../base]\nnamespace: " + pick(r, "shop", "yard"),
		}
	}
	if r.IntN(4) == 0 {
		commit.Cluster = ""
	}
	// Some commits share a second, and some changes are pushed late.
	r.minutes += r.IntN(2)
	commit.Time = minute(r.minutes - pick(r, 0, 0, 0, 3))
	return commit
}

func (r *randomHistory) push(count int) {
	commits := make([]historytest.Commit, count)
	for i := range commits {
		commits[i] = r.commit()
	}
	r.commits = append(r.commits, r.repo.CommitAll(commits...)...)
}

// rewind takes the last few commits off the branch.
func (r *randomHistory) rewind() {
	r.commits = r.commits[:len(r.commits)-1-r.IntN(4)]
	r.repo.Reset(r.commits[len(r.commits)-1])
}

// merge adds a side branch, and a merge that may discard either side or make a change of its own.
func (r *randomHistory) merge() {
	tip := r.commits[len(r.commits)-1]
	r.rewind()
	r.push(2)
	side := r.commits[len(r.commits)-1]
	tree := r.repo.Git("rev-parse", pick(r, tip, side, r.repo.Commit(r.commit()))+"^{tree}")
	parents := pick(r, [2]string{tip, side}, [2]string{side, tip})
	person := fmt.Sprintf("carol <carol@example.com> %d +0000", minute(r.minutes).Unix())
	text := fmt.Sprintf("tree %s\nparent %s\nparent %s\nauthor %s\ncommitter %[4]s\n\nMerge\n",
		tree, parents[0], parents[1], person)
	file := filepath.Join(r.t.TempDir(), "commit")
	NewWithT(r.t).Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
	r.commits = append(r.commits, r.repo.Git("hash-object", "-t", "commit", "-w", file))
	r.repo.Reset(r.commits[len(r.commits)-1])
}

func (r *randomHistory) query() LogQuery {
	ref := func() scope.Ref {
		return scope.Ref{Type: pick(r, "cm", "deploy", "secrets", "clusterrole"), Name: pick(r, "api", "web", "", "no")}
	}
	moment := func() time.Time { return pick(r, time.Time{}, time.Time{}, time.Time{}, minute(r.IntN(r.minutes+2))) }
	return LogQuery{
		Scope: scope.Scope{
			Refs:       pick(r, nil, nil, []scope.Ref{ref()}, []scope.Ref{ref(), ref()}),
			Namespaces: pick(r, nil, nil, []string{"shop"}, []string{"shop", "yard"}),
		},
		Since: moment(), Until: moment(),
		Author:    pick(r, "", "", "", "bob", "E <ALICE@"),
		Cluster:   pick(r, "", "", "", "East", "south"),
		Limit:     pick(r, 0, 0, 3),
		WithDiffs: r.IntN(2) == 0,
	}
}
