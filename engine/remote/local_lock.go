package remote

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// As in Git, the umask decides who may read a repository.
const (
	dirMode  = 0o777
	fileMode = 0o666
)

// lockFile is the next version of a file. While it exists, git leaves that file alone.
type lockFile struct {
	path string
	next *os.File
}

func lock(path string) (*lockFile, error) {
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return nil, err
	}
	next, err := os.OpenFile(path+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode) //nolint:gosec // The user names their own clone.
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s.lock exists; if no git is running there, remove it", path)
	}
	return &lockFile{path, next}, err
}

func (l *lockFile) commit(content []byte) error {
	_, err := l.next.Write(content)
	if err = errors.Join(err, l.next.Sync(), l.next.Close()); err == nil {
		err = os.Rename(l.next.Name(), l.path)
	}
	if err == nil {
		l.next = nil
	}
	return err
}

// release does nothing after a commit, when the lock may already be someone else's.
func (l *lockFile) release() {
	if l.next != nil {
		_, _ = l.next.Close(), os.Remove(l.next.Name())
	}
}
