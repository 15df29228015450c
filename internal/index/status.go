package index

import (
	"context"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
)

// Status says how much of a folder's history the index has. Its numbers and its texts are about the whole folder, so
// they are not for a reader who sees only some namespaces.
type Status struct {
	// Tip is the newest commit that has been read. It is zero if there is none.
	Tip git.Hash
	// Filling is true until the oldest commit has been read, and for a folder that the index does not know yet.
	Filling bool
	// Shallow is true if the clone lacks earlier commits, and cannot fetch them.
	Shallow bool
	// Commits counts the branch's commits that have been read, and Changes the folder's changes in them.
	Commits, Changes int
	// Unread counts the commits and files that could not be read. Problems has the causes of the first few.
	Unread   int
	Problems []string
	// Err says why this process's follower cannot go on for now.
	Err error
}

// Status returns the status of each folder, in order.
func (x *Index) Status(ctx context.Context, folders ...Folder) ([]Status, error) {
	statuses := make([]Status, len(folders))
	err := x.read(ctx, func(s snapshot) error {
		for i, folder := range folders {
			statuses[i] = s.readable(folder).status()
			failure, _ := x.failures.Load(folder.Branch)
			statuses[i].Err, _ = failure.(error)
		}
		return nil
	})
	return statuses, err
}

// status takes nil for a folder that the index does not know.
func (f *folderRow) status() Status {
	if f == nil {
		return Status{Filling: true}
	}
	return Status{
		Tip: git.Hash(f.Tip), Filling: len(f.Pending) > 0, Shallow: len(f.Edge) > 0,
		Commits: f.Commits, Changes: f.Changes, Unread: f.Unread, Problems: slices.Clone(f.Problems),
	}
}

// maxProblems is how many causes are kept for a folder.
const maxProblems = 5

// progress is how far a folder has been read. It is stored as JSON.
type progress struct {
	// Tip was committed at TipTime, in Unix seconds.
	Tip     storedHash
	TipTime int64
	// NextTip is set while only some of the commits up to it have been added. That happens only with a merge.
	NextTip storedHash `json:",omitzero"`
	// Pending is where filling goes on from.
	Pending []storedHash `json:",omitempty"`
	// Edge has the commits whose parents a shallow clone lacked.
	Edge             []storedHash `json:",omitempty"`
	Commits, Changes int

	Unread   int      `json:",omitempty"`
	Problems []string `json:",omitempty"`
	// FirstUnread is the commit of the first problem.
	FirstUnread storedHash `json:",omitzero"`
}

// addProblem leaves alone the slices of the progress that it was copied from.
func (p *progress) addProblem(commit git.Hash, err error) {
	if p.Unread++; p.Unread == 1 {
		p.FirstUnread = storedHash(commit)
	}
	if len(p.Problems) < maxProblems {
		p.Problems = append(slices.Clip(p.Problems), fmt.Sprintf("commit %.10s: %.500v", commit, err))
	}
}
