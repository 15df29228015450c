package branches

import (
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// A fleet may have a branch for each cluster, which must not all be fetched at once.
const (
	parallelUpdates = 8
	parallelDeepens = 2
)

// providerLimits are shared by the branches of one GitProvider, so that a host that hangs holds up no other.
type providerLimits struct {
	updates, deepens *semaphore.Weighted
	branches         atomic.Int64
}

// limitsOf needs s.mu.
func (s *Set) limitsOf(key Key) *providerLimits {
	for other, shared := range s.inUse {
		if other.UID == key.UID {
			return shared.limits
		}
	}
	return &providerLimits{
		updates: semaphore.NewWeighted(parallelUpdates), deepens: semaphore.NewWeighted(parallelDeepens),
	}
}
