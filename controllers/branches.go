package controllers

import (
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/backflow-hub/backflow/controllers/internal/gitprovider"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/engine/remote"
)

// newBranches returns the copies of branches, which are fetched with the credentials in repositories.
func newBranches(mgr manager.Manager, cache *branches.CacheDir, repositories *gitprovider.Repositories) *branches.Set {
	return branches.NewSet(branches.Options{
		Cache: cache,
		Log:   mgr.GetLogger().WithName("history"),
		Remote: func(key branches.Key) (*remote.Remote, error) {
			repository := repositories.Get(key.Provider)
			if repository == nil || repository.UID != key.UID {
				return nil, branches.ErrNotLoaded
			}
			return repository.Settings.Remote, repository.Settings.Unusable
		},
	})
}
