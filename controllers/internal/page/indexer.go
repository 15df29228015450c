package page

import (
	"context"
	"reflect"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/internal/index"
)

// indexer has the index follow the folders of the targets that can be read. One goroutine at a time uses it.
type indexer struct {
	index    *index.Index
	branches *branches.Set
	filling  prometheus.Gauge
	log      logr.Logger

	following followedBranches
	// retained is nil until the index has dropped what an earlier run left.
	retained sets.Set[index.Folder]
}

type followedBranches map[branches.Key]*followedBranch

type followedBranch struct {
	branch   *branches.Branch
	follower *index.Follower
	folders  []index.FolderSpec
	stop     func()
}

// follow starts followers, and gives each target that can be read its branch. It returns those that are no longer
// needed, which must go on until no new request can find them.
func (x *indexer) follow(ctx context.Context, targets []target) (unused followedBranches) {
	folders := map[branches.Key][]index.FolderSpec{}
	for _, t := range targets {
		if t.unreadable == nil {
			folders[t.branchKey] = append(folders[t.branchKey], index.FolderSpec{
				Path: t.source.Folder.Path, Sensitive: t.source.Sensitive,
			})
		}
	}
	next := make(followedBranches, len(folders))
	for key, specs := range folders {
		followed := x.following[key]
		delete(x.following, key)
		if followed == nil {
			followed = x.start(ctx, key, specs)
		}
		if followed == nil {
			continue
		}
		if !reflect.DeepEqual(specs, followed.folders) {
			followed.folders = specs
			followed.follower.SetFolders(specs...)
		}
		next[key] = followed
	}
	unused, x.following = x.following, next

	for i := range targets {
		t := &targets[i]
		if followed := next[t.branchKey]; t.unreadable == nil && followed != nil {
			t.branch = followed.branch
		}
	}
	return unused
}

// start returns nil if the branch cannot be kept on disk.
func (x *indexer) start(ctx context.Context, key branches.Key, folders []index.FolderSpec) *followedBranch {
	branch, err := x.branches.Open(key)
	if err != nil {
		if ctx.Err() == nil {
			x.log.Error(err, "cannot keep a copy of the branch", "gitProvider", key.Provider, "branch", key.Branch)
		}
		return nil
	}
	follower := x.index.Follow(key.ID(), branch)
	follower.SetFolders(folders...)
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		follower.Run(ctx)
	}()
	return &followedBranch{branch: branch, follower: follower, folders: folders, stop: func() {
		cancel()
		<-done
		branch.Close()
	}}
}

func (all followedBranches) stop() {
	for _, followed := range all {
		followed.stop()
	}
}

// tidy drops the folders that no target has. It keeps that of a target which cannot be read for now, so that a
// credential which is mended does not cost a new indexing. It also counts the folders that are still being indexed.
func (x *indexer) tidy(ctx context.Context, targets []target) {
	wanted, followed := sets.New[index.Folder](), sets.New[index.Folder]()
	for _, t := range targets {
		wanted.Insert(t.source.Folder)
		if t.branch != nil {
			followed.Insert(t.source.Folder)
		}
	}
	if x.retained == nil || !wanted.IsSuperset(x.retained) {
		if err := x.index.Retain(ctx, wanted.Has); err != nil {
			if ctx.Err() == nil {
				x.log.Error(err, "cannot drop the folders of deleted targets from the index")
			}
			return
		}
	}
	x.retained = wanted

	// An index that cannot tell is being rebuilt, and the next call counts again.
	statuses, err := x.index.Status(ctx, followed.UnsortedList()...)
	filling := 0
	for _, status := range statuses {
		if status.Filling {
			filling++
		}
	}
	if err == nil {
		x.filling.Set(float64(filling))
	}
}
