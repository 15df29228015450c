package clonecache

import (
	"context"
	"errors"

	"github.com/backflow-hub/backflow/engine/git"
)

// checkIfSuspect drops a damaged copy. It looks only after a read has failed, because it reads all of the packs.
func (f *fetched) checkIfSuspect(ctx context.Context) error {
	if !f.folder.takeSuspicion() {
		return nil
	}
	have, err := f.readState(ctx)
	if err == nil && !have.isEmpty() {
		err = f.check(ctx, have)
	}
	if errors.Is(err, git.ErrDamaged) {
		return f.drop(ctx, have.Copy)
	}
	if err != nil {
		f.folder.suspectDamage()
	}
	return err
}

func (f *fetched) check(ctx context.Context, have state) error {
	for _, p := range have.Packs {
		// A pack that another process has just merged is gone. It was checked then.
		if f.folder.packs.Verify(p.Name) != nil && f.folder.packs.Size(p.Name) > 0 {
			return git.ErrDamaged
		}
	}
	clone, err := f.openWith(ctx, have.Copy, pack{})
	if err != nil || clone == nil {
		return err
	}
	defer clone.Close()
	shallow, _, err := findShallow(ctx, clone, have.Tip)
	if err == nil && !endsAt(shallow, have.Shallow) {
		return git.ErrDamaged
	}
	return err
}
