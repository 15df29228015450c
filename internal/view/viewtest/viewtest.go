// Package viewtest gives tests a view.Access to a repository of internal/historytest, with a real index.
//
// Each Access has the whole history when it is returned, and follows new commits until the test ends.
package viewtest

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/local"
	"github.com/backflow-hub/backflow/internal/repository"
	"github.com/backflow-hub/backflow/internal/view"
)

// URL is where Hub says that the repository is. Nothing is sent there.
const URL = "https://git.example.com/ops/fleet.git"

// Sensitive is the one type, besides the well-known ones, that every Access masks. Its kind is Credential.
const Sensitive = "example.com/credentials"

// Local returns what backflow ui sees of the whole repository.
func Local(t testing.TB, repo *historytest.Repo) view.Access {
	t.Helper()
	opened, err := repository.Open(t.Context(), repository.Options{Repo: repo.Dir})
	check(t, err)
	options := local.Options{CacheDir: t.TempDir(), Sensitive: catalog.Names{Sensitive}}
	history, err := local.Open(t.Context(), opened, options)
	check(t, err)
	t.Cleanup(history.Close)
	check(t, history.WaitUntilIndexed(t.Context()))
	return history.Access()
}

// Hub returns what a hub's administrator sees: the GitTarget of each cluster. The clusters have the label name=NAME.
// The first also has env=test, and the others env=prod.
func Hub(t testing.TB, repo *historytest.Repo, clusters ...string) view.Access {
	t.Helper()
	changes, err := index.Open(t.TempDir())
	check(t, err)
	t.Cleanup(changes.Close)
	branch := clonecache.OpenLocal(repo.Dir, historytest.Branch)
	t.Cleanup(branch.Close)
	check(t, branch.Update(t.Context()))

	access := view.Access{Index: changes, Holdings: view.NewHoldings()}
	var folders []index.FolderSpec
	env := "test"
	for _, cluster := range clusters {
		source := view.Source{
			Folder: index.Folder{Branch: historytest.Branch, Path: historytest.Folder(cluster)},
			Branch: branch, All: true, WholeCluster: true,
			Target: historytest.Target(cluster), Cluster: cluster, Labels: labels.Set{"name": cluster, "env": env},
			Sensitive:  catalog.Names{Sensitive},
			Repository: view.Repository{URL: URL, Branch: historytest.Branch},
		}
		access.Sources = append(access.Sources, source)
		folders = append(folders, index.FolderSpec{Path: source.Folder.Path, Sensitive: source.Sensitive})
		env = "prod"
	}
	follower := changes.Follow(historytest.Branch, branch)
	follower.SetFolders(folders...)

	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { follower.Run(t.Context()) })
	running.Go(func() {
		update := func(ctx context.Context) { _ = branch.Update(ctx) }
		wait.UntilWithContext(t.Context(), update, 100*time.Millisecond)
	})
	check(t, view.WaitUntilIndexed(t.Context(), access))
	return access
}

// Only narrows an Access from Hub to one cluster, and to some of its namespaces as a grant does, if any are given.
func Only(access view.Access, cluster string, namespaces ...string) view.Access {
	access.Sources = slices.DeleteFunc(slices.Clone(access.Sources), func(s view.Source) bool {
		return s.Cluster != cluster
	})
	for i := range access.Sources {
		source := &access.Sources[i]
		source.All, source.Namespaces, source.WholeCluster = len(namespaces) == 0, namespaces, false
		if !source.All {
			source.Target, source.Repository = "", view.Repository{}
		}
	}
	return access
}

// Sync returns once the index has the commits that the repository has now.
func Sync(t testing.TB, access view.Access) {
	t.Helper()
	for _, source := range access.Sources {
		check(t, source.Branch.Update(t.Context()))
	}
	check(t, view.WaitUntilIndexed(t.Context(), access))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
