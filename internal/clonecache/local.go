package clonecache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/backflow-hub/backflow/engine/git"
)

// local is a repository on this machine, which is read in place.
type local struct {
	published
	dir, branch string
	// updating is held by one Update at a time, and guards version.
	updating turn
	version  string
}

// OpenLocal returns a branch of the repository that dir is, or is in. The empty branch is its HEAD. It is read in
// place, and only from the first Update on. That is cheap while nothing has changed, so it may be called often.
func OpenLocal(dir, branch string) Branch {
	return &local{dir: dir, branch: branch, updating: newTurn()}
}

func (l *local) Update(ctx context.Context) error {
	if err := l.updating.take(ctx); err != nil {
		return err
	}
	defer l.updating.give()
	version, err := l.readVersion()
	if err == nil && version == l.version {
		return nil
	}
	var clone *git.Clone
	if err == nil {
		clone, err = git.OpenClone(l.dir, l.branch)
	}
	if errors.Is(err, ErrNoBranch) {
		l.version = ""
		l.publishError(err)
	}
	if err != nil {
		return err
	}
	l.version = version
	l.publish(clone)
	return nil
}

// readVersion returns a text that changes with the branch's tip, and when git gc or git fetch changes the packs.
func (l *local) readVersion() (string, error) {
	branch, tip, err := git.ReadTip(l.dir, l.branch)
	if err != nil {
		return "", err
	}
	location, err := git.Locate(l.dir)
	if err != nil {
		return "", err
	}
	var version strings.Builder
	shallow, _ := os.ReadFile(filepath.Join(location.CommonDir, "shallow"))
	fmt.Fprintln(&version, branch, tip, string(shallow))
	packs, _ := os.ReadDir(filepath.Join(location.CommonDir, "objects", "pack"))
	for _, pack := range packs {
		fmt.Fprintln(&version, pack.Name())
	}
	return version.String(), nil
}

// Deepen has nothing to bring: only git fetch makes a shallow clone deeper.
func (*local) Deepen(context.Context) (bool, error) { return false, nil }
