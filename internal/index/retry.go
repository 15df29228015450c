package index

import (
	"context"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

// retry goes back to the commits that could not be read, if this clone has what they lacked.
func (s *step) retry(ctx context.Context) error {
	mended := s.where(func(f *folderRow) bool { return f.Unread > 0 && s.canRead(git.Hash(f.FirstUnread), f.Path) })
	if len(mended) > 0 {
		return s.drop(ctx, mended)
	}
	deeper := s.where(func(f *folderRow) bool { return slices.ContainsFunc(f.Edge, s.hasParents) })
	if len(deeper) == 0 {
		// A copy that was fetched anew may lack them only until it is deepened.
		if !s.deepest && slices.ContainsFunc(s.rows, func(f *folderRow) bool { return f.Unread+len(f.Edge) > 0 }) {
			return git.ErrShallow
		}
		return nil
	}
	return s.index.write(ctx, func(w *writer) error {
		for _, f := range deeper {
			if err := w.check(f); err != nil {
				return err
			}
			p := f.progress
			p.Pending, p.Edge, p.Commits = p.Edge, nil, p.Commits-len(p.Edge)
			w.setProgress(f, p)
		}
		return nil
	})
}

func (s *step) hasParents(hash storedHash) bool {
	commit, err := s.clone.Revision(git.Hash(hash))
	return err == nil && !slices.ContainsFunc(commit.Parents, func(parent git.Hash) bool {
		_, err := s.clone.Revision(parent)
		return err != nil
	})
}

func (s *step) canRead(hash git.Hash, path string) bool {
	commit, err := s.clone.Revision(hash)
	if err != nil {
		return false
	}
	reading, err := history.NewReader().Read(s.clone, commit, []string{path}, true)
	return err == nil && (len(reading.Folders) == 0 || len(reading.Folders[0].Problems) == 0)
}
