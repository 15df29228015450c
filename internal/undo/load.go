package undo

import (
	"context"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/objects"
)

// load adds a commit, and the objects before and after it.
func (f finder) load(ctx context.Context, entry history.Entry) (err error) {
	commit := &Commit{Revision: entry.Revision}
	var edits []edit
	var before, after []*objects.Object
	for _, change := range entry.Changes {
		switch {
		case change.Action == history.Moved:
			continue
		case change.Action == history.Unreadable, change.Action == history.Repaired:
			f.leave(entry, change, "its document cannot be read on one side of the commit")
			continue
		case isRevisionSecret(change.Object().ID):
			f.leave(entry, change, "it is a part of Helm's own history; use helm rollback, or backflow restore --at")
			continue
		}
		e := edit{commit: commit}
		if e.before, err = f.loadVersion(change.Before); err != nil {
			return err
		}
		if e.after, err = f.loadVersion(change.After); err != nil {
			return err
		}
		edits, before, after = append(edits, e), appendVersion(before, e.before), appendVersion(after, e.after)
	}
	if slices.ContainsFunc(edits, func(e edit) bool { return e.before == nil }) {
		if commit.creations, err = f.findCreationLimit(ctx, entry.Revision); err != nil {
			return err
		}
	}
	if len(before) > 0 {
		if err := f.markPlainText(ctx, entry.Parents[0], before); err != nil {
			return err
		}
	}
	f.changes.Commits = append(f.changes.Commits, commit)
	f.changes.edits = append(f.changes.edits, edits...)
	return f.markPlainText(ctx, entry.Hash, after)
}

func appendVersion(versions []*objects.Object, version *objects.Object) []*objects.Object {
	if version == nil {
		return versions
	}
	return append(versions, version)
}

func (f finder) leave(entry history.Entry, change history.Change, reason string) {
	f.changes.unusable = append(f.changes.unusable, Left{ID: change.Object().ID, Commit: entry.Hash, Reason: reason})
}

// loadVersion returns nil for nil. Ciphertext is an error, since it shows neither what changed nor what to write.
func (f finder) loadVersion(version *history.Version) (*objects.Object, error) {
	if version == nil {
		return nil, nil
	}
	o, err := version.Load(f.Opener)
	if err != nil {
		return nil, err
	}
	if err := contentOf(o).DecryptErr; err != nil {
		return nil, fmt.Errorf("%s: %s: %w", o.Position, o.ID, err)
	}
	return o, nil
}

// contentOf returns no content for nil. The object must be loaded.
func contentOf(o *objects.Object) objects.Content {
	if o == nil {
		return objects.Content{}
	}
	content, _ := o.Content()
	return content
}

// markPlainText tells the ${...} texts that a mirror wrote, as in a shell script, from Flux's variables.
func (f finder) markPlainText(ctx context.Context, at git.Hash, versions []*objects.Object) error {
	if f.NoVariables {
		for _, o := range versions {
			o.MarkPlain()
		}
	}
	templates := slices.DeleteFunc(slices.Clone(versions), func(o *objects.Object) bool { return !o.IsTemplate() })
	query := history.LiteralQuery{Path: f.changes.path, At: at, Objects: templates, Opener: f.Opener}
	literals, shallow, err := history.FindLiterals(ctx, f.clone, query)
	if err == nil && shallow {
		err = fmt.Errorf("telling variables from plain text, which --no-vars would skip: %w", git.ErrShallow)
	}
	for o, texts := range literals {
		o.MarkPlainTexts(texts)
	}
	return err
}

// substitute gives all versions the query's variables.
func (f finder) substitute() error {
	all := &objects.Folder{Path: "these commits", Objects: f.changes.versions()}
	if err := all.Substitute(f.Variables); err != nil {
		return fmt.Errorf("--var: %w", err)
	}
	return nil
}

// versions returns each object before and after each commit.
func (c *Changes) versions() (all []*objects.Object) {
	for _, e := range c.edits {
		all = appendVersion(appendVersion(all, e.before), e.after)
	}
	return all
}
