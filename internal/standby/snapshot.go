package standby

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// Snapshot is a folder at one commit. It does not change, so clusters share it.
type Snapshot struct {
	// Commit is the first at which the Reader found the folder as it is.
	Commit git.Hash
	// Version changes whenever the folder's objects may have.
	Version string
	// Inputs are the files outside the folder that its kustomizations read.
	Inputs []string
	// Err is why nothing of the folder may be applied: it is missing, empty or broken.
	Err error

	folder *objects.Folder
}

// omissions says which of the folder's files do not count.
func (s *Snapshot) omissions() (notes []string) {
	if len(s.folder.Unused) > 0 {
		notes = append(notes, "No kustomization uses "+phrase.Abridge(s.folder.Unused, 1))
	}
	if len(s.folder.Unread) > 0 {
		notes = append(notes, "Left out: "+phrase.Abridge(s.folder.Unread, 1))
	}
	return notes
}

// Reader reads one folder at commit after commit, and parses only the files that have changed. It is not safe for
// concurrent use.
type Reader struct {
	path  string
	index *folder.Folder
	last  *Snapshot
	// files is the hash of the last snapshot's tree and inputs.
	files string
}

// NewReader returns a reader of the folder at a clean path.
func NewReader(path string) *Reader { return &Reader{path: path} }

// Read returns the folder at a commit. That is the last snapshot again if the folder has not changed.
func (r *Reader) Read(commit git.Commit) *Snapshot {
	changed := false
	if r.index == nil {
		r.index = folder.At(commit.Tree, r.path)
	} else {
		// A symlink may lead to a file outside the folder, which only the index knows of.
		changed = len(r.index.MoveTo(commit.Tree)) > 0
	}
	inputs := r.index.OutsideInputs()
	files := fmt.Sprint(commit.Tree.Dir(r.path).Hash(), inputs, r.index.Unread())
	if r.last != nil && !changed && files == r.files {
		return r.last
	}
	f := objects.ReadIndex(r.index, r.path, objects.FilesOf(commit.Tree))
	// This reads what the folder leaves out, which is only possible until the index moves.
	f.Unsearched()
	r.files = files
	r.last = &Snapshot{
		Commit: commit.Hash, Version: versionOf(f, files), Inputs: slices.Sorted(maps.Keys(inputs)), folder: f,
	}
	if err := checkUsable(commit.Tree, f); err != nil {
		r.last.Err = fmt.Errorf("the folder %s at commit %.10s: %w", r.path, commit.Hash, err)
	}
	return r.last
}

func versionOf(f *objects.Folder, files string) string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, files)
	for _, o := range f.Objects {
		if f.Path != "." && !strings.HasPrefix(o.File, f.Path+"/") {
			_, _ = fmt.Fprintf(hash, "%q\n", o.Text)
		}
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil))
}

// checkUsable keeps a folder that is not all there from passing for one whose objects were deleted.
func checkUsable(root *git.Tree, f *objects.Folder) error {
	switch {
	case root.Dir(f.Path) == nil:
		return errors.New("it does not exist")
	case len(f.Broken) > 0:
		return f.Broken[0].Err
	case len(f.Objects) == 0:
		return errors.New("it holds no Kubernetes object")
	}
	return objects.CheckUnique(f.Objects)
}
