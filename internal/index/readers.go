package index

import (
	"maps"
	"runtime"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/history"
)

const maxWorkers = 4

// readers are a follower's. Each is quick only near the commit that it last read, so new commits have their own.
type readers struct {
	following *history.Reader
	filling   []*history.Reader
	// paths are those that the readers may know.
	paths []string
}

func (r *readers) forFollowing() *history.Reader {
	if r.following == nil {
		r.following = history.NewReader()
	}
	return r.following
}

// forFilling returns one for each core, but only one where each would keep the repository's files in memory.
func (r *readers) forFilling() []*history.Reader {
	if at := slices.IndexFunc(r.filling, (*history.Reader).ReadsWholeFolders); at >= 0 {
		r.filling = []*history.Reader{r.filling[at]}
		return r.filling
	}
	for len(r.filling) < min(runtime.GOMAXPROCS(0), maxWorkers) {
		r.filling = append(r.filling, history.NewReader())
	}
	return r.filling
}

// keepOnly frees what the readers know, if some of it is about other folders.
func (r *readers) keepOnly(wanted map[string]catalog.Names) {
	if slices.ContainsFunc(r.paths, func(path string) bool { _, found := wanted[path]; return !found }) {
		r.following, r.filling = nil, nil
	}
	r.paths = slices.AppendSeq(r.paths[:0], maps.Keys(wanted))
}
