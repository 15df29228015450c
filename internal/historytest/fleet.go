package historytest

import "testing"

// Controller is the author of the fleet's one change that no person made.
const Controller = "system:serviceaccount:kube-system:horizontal-pod-autoscaler"

// The values of the fleet's Secret shop/db, which no view may show, as they are or in base64.
const (
	OldPassword = "old-hunter2"
	NewPassword = "new-hunter3"
)

// Fleet is a repository with the clusters east, west and north. Its 9 commits are a minute apart, and have 20 changes.
type Fleet struct {
	*Repo
	// Commits are the hashes of FleetCommits.
	Commits []string
}

// NewFleet returns a repository with FleetCommits.
func NewFleet(t testing.TB) Fleet {
	t.Helper()
	repo := NewRepo(t)
	return Fleet{Repo: repo, Commits: repo.CommitAll(FleetCommits()...)}
}

// FleetCommits returns the fleet's history, oldest first.
func FleetCommits() []Commit {
	api := func(tag string, replicas int) Object {
		return Deployment("shop", "api", "example.com/api:"+tag, replicas)
	}
	ledger := func(tag string) Object { return Deployment("pay", "ledger", "example.com/ledger:"+tag, 1) }
	flags := ConfigMap("shop", "flags", "off")
	scaled := Mirror("east", Controller, api("1.1", 5))
	scaled.Tool = "kube-controller-manager"
	return []Commit{
		Mirror("east", "alice",
			api("1.0", 2), ledger("2.0"), flags, Secret("shop", "db", OldPassword), ClusterRole("reader")),
		Mirror("west", "alice", api("1.0", 2), ledger("2.0"), flags, Secret("shop", "db", OldPassword)),
		Mirror("north", "alice", api("1.0", 2), ledger("2.0"), flags),
		Mirror("east", "bob", api("1.1", 2)),
		scaled,
		Mirror("east", "carol", Secret("shop", "db", NewPassword)),
		// This one touches two namespaces.
		Mirror("east", "bob", ConfigMap("shop", "flags", "on"), ledger("2.1")),
		Mirror("west", "carol", flags.Deleted()),
		// This one is made in Git, and touches two clusters.
		{Author: "dave", Message: "Roll out ledger 2.2", Files: Files{
			ledger("2.2").File("west"):  ledger("2.2").YAML,
			ledger("2.2").File("north"): ledger("2.2").YAML,
		}},
	}
}
