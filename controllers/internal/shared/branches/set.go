// Package branches keeps copies of Git branches on the hub's disk, for the page, ChangeAlerts, PolicyChecks and
// FleetRestores.
//
// A branch is fetched only while it has a user, and always with the credentials of its own GitProvider. Two providers
// of one repository share nothing, so nobody reads with credentials that are not theirs. Each replica has its own
// copies, whether or not it leads.
package branches

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/clonecache"
)

// Key names a branch of a GitProvider's repository.
type Key struct {
	Provider types.NamespacedName
	// UID is the provider's. One that is made again under the same name may have another URL.
	UID    types.UID
	Branch string
}

// KeyOf returns the key of a provider's branch.
func KeyOf(provider *api.GitProvider, branch string) Key {
	name := types.NamespacedName{Namespace: provider.Namespace, Name: provider.Name}
	return Key{Provider: name, UID: provider.UID, Branch: branch}
}

// ID is a short name for the branch that is safe in a path. It is the same on every replica.
func (k Key) ID() string {
	sum := sha256.Sum256([]byte(string(k.UID) + "/" + k.Branch))
	return hex.EncodeToString(sum[:12])
}

// Options configure a Set.
type Options struct {
	// Cache is the folder that the copies go under.
	Cache *CacheDir
	// Remote returns the repository of a key's provider, with the credentials that the provider has now.
	Remote func(Key) (*remote.Remote, error)
	Log    logr.Logger
}

// Set has the branches that are in use. It is safe for concurrent use.
type Set struct {
	options Options
	metrics *metrics
	// ctx ends when the Set stops.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	inUse map[Key]*follower
	// dir is empty until the first branch is opened.
	dir string
	// unusedSince has the time at which a folder was first found to have no user.
	unusedSince map[string]time.Time
}

// NewSet returns an empty Set. It touches neither the disk nor the network until a branch is opened.
func NewSet(options Options) *Set {
	ctx, cancel := context.WithCancel(context.Background())
	return &Set{options: options, metrics: newMetrics(), ctx: ctx, cancel: cancel, inUse: map[Key]*follower{}}
}

// Open returns a branch, which is fetched in the background from now on. It does not wait for the first fetch.
// The caller must close the branch. An error means that the cache folder cannot be used.
func (s *Set) Open(key Key) (*Branch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	shared := s.inUse[key]
	if shared == nil {
		var err error
		if shared, err = s.startFollower(key); err != nil {
			return nil, err
		}
		s.inUse[key] = shared
		shared.limits.branches.Add(1)
		s.metrics.branches.Inc()
	}
	shared.users++
	return &Branch{follower: shared, release: sync.OnceFunc(func() { s.release(shared) })}, nil
}

func (s *Set) startFollower(key Key) (*follower, error) {
	// The commands may be given the same cache folder, and their copies are not the hub's to remove.
	dir, err := s.options.Cache.Folder("hub-branches")
	if err != nil {
		return nil, err
	}
	s.dir = dir
	clones, err := clonecache.Open(clonecache.Options{
		Dir:    filepath.Join(dir, key.ID()),
		Branch: key.Branch,
		Remote: func(context.Context) (*remote.Remote, error) { return s.options.Remote(key) },
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(s.ctx)
	started := &follower{
		key: key, clones: clones, limits: s.limitsOf(key), metrics: s.metrics,
		stop: cancel, wake: make(chan struct{}, 1),
		log: s.options.Log.WithValues("gitProvider", key.Provider, "branch", key.Branch),
	}
	s.running.Go(func() {
		started.run(ctx)
		clones.Close()
	})
	return started, nil
}

func (s *Set) release(shared *follower) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shared.users--
	if shared.users == 0 {
		delete(s.inUse, shared.key)
		shared.limits.branches.Add(-1)
		s.metrics.branches.Dec()
		shared.stop()
	}
}

// Pushed has a branch fetched at once, through each provider of the repository. The repository is named as by
// remote.Remote.Repository. It does not block.
func (s *Set) Pushed(repository, branch string) {
	s.refresh(func(key Key) bool {
		if key.Branch != branch {
			return false
		}
		current, err := s.options.Remote(key)
		return err == nil && current.Repository() == repository
	})
}

func (s *Set) refresh(matches func(Key) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, shared := range s.inUse {
		if matches(key) {
			shared.refresh()
		}
	}
}

// Start implements manager.Runnable. It removes unused folders until ctx ends, and then stops all fetches and
// closes the cache folder.
func (s *Set) Start(ctx context.Context) error {
	ticks := time.NewTicker(sweepInterval)
	defer ticks.Stop()
	for {
		select {
		case now := <-ticks.C:
			if err := s.removeUnused(now); err != nil {
				s.options.Log.Error(err, "cannot remove the copy of a branch that is no longer used")
			}
		case <-ctx.Done():
			s.mu.Lock()
			s.cancel()
			s.mu.Unlock()
			s.running.Wait()
			return s.options.Cache.Close()
		}
	}
}
