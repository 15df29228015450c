package view

import "github.com/backflow-hub/backflow/internal/inventory"

// Holdings remembers what folders hold, for the views of what clusters hold. All readers of a process share one.
type Holdings = inventory.Cache

// NewHoldings returns one that takes at most 30 MiB.
func NewHoldings() *Holdings { return inventory.NewCache(inventory.DefaultCacheBytes) }
