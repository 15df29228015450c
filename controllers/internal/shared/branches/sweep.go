package branches

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	sweepInterval = time.Minute
	// keepUnused lets a copy outlast a restart, or a target that is made again.
	keepUnused    = 10 * time.Minute
	removedSuffix = ".removed"
)

// ownFolder matches the names that a Set gives. It removes nothing else.
var ownFolder = regexp.MustCompile(`^[0-9a-f]{24}(\.removed)?$`)

// removeUnused removes the folders that have had no user for keepUnused, also those of an earlier run.
func (s *Set) removeUnused(now time.Time) error {
	paths, err := s.setAsideUnused(now)
	for _, path := range paths {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

// setAsideUnused renames the folders to remove. That is quick, so it can be done while no branch can be opened.
func (s *Set) setAsideUnused(now time.Time) (paths []string, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir == "" {
		return nil, nil
	}
	used := sets.New[string]()
	for key := range s.inUse {
		used.Insert(key.ID())
	}
	folders, err := os.ReadDir(s.dir)
	unusedSince := map[string]time.Time{}
	for _, folder := range folders {
		name, path := folder.Name(), filepath.Join(s.dir, folder.Name())
		since, wasUnused := s.unusedSince[name]
		switch {
		case used.Has(name), !ownFolder.MatchString(name):
		case strings.HasSuffix(name, removedSuffix):
			paths = append(paths, path)
		case !wasUnused:
			unusedSince[name] = now
		case now.Sub(since) < keepUnused:
			unusedSince[name] = since
		default:
			err = errors.Join(err, os.Rename(path, path+removedSuffix))
			paths = append(paths, path+removedSuffix)
		}
	}
	s.unusedSince = unusedSince
	return paths, err
}
