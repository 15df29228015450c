package repository

import (
	"os"
	"path/filepath"
	"time"
)

const (
	// unusedCacheAge is how long the cache keeps a branch that no command opens. Many clones are used only once.
	unusedCacheAge = 30 * 24 * time.Hour
	// markerName is a file in each branch's folder, whose time says when that was last opened. The user may have
	// named a cache folder that holds other things too, so only a folder with this file is ever removed.
	markerName = "backflow-cache.txt"
)

// markAsOpened fails for a folder that cannot be written.
func markAsOpened(dir string) error {
	const text = "Backflow keeps a branch's history in this folder. You may delete the folder at any time.\n"
	return os.WriteFile(filepath.Join(dir, markerName), []byte(text), 0o600)
}

// pruneCache removes the folders of branches that have not been opened for a long time.
func pruneCache(branches string) {
	folders, _ := os.ReadDir(branches)
	for _, folder := range folders {
		dir := filepath.Join(branches, folder.Name())
		marker, err := os.Stat(filepath.Join(dir, markerName))
		if err == nil && folder.IsDir() && time.Since(marker.ModTime()) > unusedCacheAge {
			_ = os.RemoveAll(dir)
		}
	}
}
