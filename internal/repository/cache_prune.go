package repository

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"time"
)

// unusedCacheAge is how long the cache keeps a branch that no command opens. Many clones are used only once.
const unusedCacheAge = 30 * 24 * time.Hour

// pruneCache removes the folders of branches that have not been opened for a long time. Each OpenCache makes a file in
// its folder, which sets the folder's time.
func pruneCache(branches string) {
	folders, _ := os.ReadDir(branches)
	for _, folder := range folders {
		// The user may have named a folder that holds other things too.
		if name, err := hex.DecodeString(folder.Name()); err != nil || len(name) != cacheNameBytes || !folder.IsDir() {
			continue
		}
		if info, err := folder.Info(); err == nil && time.Since(info.ModTime()) > unusedCacheAge {
			_ = os.RemoveAll(filepath.Join(branches, folder.Name()))
		}
	}
}
