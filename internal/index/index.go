package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

var errClosed = errors.New("the index is closed")

// Index is safe for concurrent use.
type Index struct {
	dir      string
	rebuilds atomic.Int64
	// changed is for readers. replaced tells followers that they must fill another database.
	changed, replaced signal
	// failures has the error that stops each branch's follower, by the branch's name.
	failures sync.Map
	// followed has the last folders of each branch's follower, as Follower.folders does, by the branch's name.
	followed sync.Map

	mu sync.Mutex
	// db is nil once the index is closed.
	db *database
}

// Open opens the index in a folder of its own, which it makes if needed. It reads no history.
func Open(dir string) (*Index, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	// This also removes the databases of other versions.
	db, _, err := openDatabase(dir, filePrefix)
	if err != nil {
		return nil, fmt.Errorf("cannot open the index in %s: %w", dir, err)
	}
	return &Index{dir: dir, db: db}, nil
}

// Close frees the index. Its followers must have returned.
func (x *Index) Close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.db != nil {
		x.db.close()
		x.db = nil
	}
}

// Changed returns a channel that is closed when a follower of this process next adds or drops something, or when its
// status changes. Call it before the query, so that nothing is missed.
func (x *Index) Changed() <-chan struct{} { return x.changed.next() }

// Size is how many bytes the index takes on disk.
func (x *Index) Size() (size int64) {
	for _, name := range databaseFiles(x.dir) {
		if file, err := os.Stat(filepath.Join(x.dir, name)); err == nil {
			size += file.Size()
		}
	}
	return size
}

// Rebuilds counts the times that this process replaced a database that was lost or damaged.
func (x *Index) Rebuilds() int64 { return x.rebuilds.Load() }

// read calls do with a table and a transaction that agree. It may call it twice.
func (x *Index) read(ctx context.Context, do func(snapshot) error) error {
	return x.use(ctx, func(db *database) error { return db.read(ctx, &x.followed, do) })
}

// write calls do in a transaction. It may call it twice.
func (x *Index) write(ctx context.Context, do func(*writer) error) error {
	defer x.changed.send()
	return x.use(ctx, func(db *database) error {
		return inTransaction(db.writer, func(tx *sql.Tx) error { return writeIn(tx, do) })
	})
}

// use calls do again with a new database if the first turns out to be lost or damaged.
func (x *Index) use(ctx context.Context, do func(*database) error) error {
	db := x.current()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case db == nil:
		return errClosed
	case !db.isLost():
		// Another caller may have replaced the database meanwhile, and so closed it.
		if err := do(db); err == nil || !isDamage(err) && !db.isLost() && x.current() == db {
			return err
		}
	}
	db, err := x.replace(db)
	if err != nil {
		return err
	}
	return do(db)
}

func (x *Index) current() *database {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.db
}

// replace gives up a database, unless another caller has done that.
func (x *Index) replace(broken *database) (*database, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.db == nil {
		return nil, errClosed
	}
	if x.db != broken {
		return x.db, nil
	}
	db, created, err := openDatabase(x.dir, filepath.Base(broken.path))
	if err != nil {
		return nil, fmt.Errorf("cannot rebuild the index in %s: %w", x.dir, err)
	}
	if created {
		x.rebuilds.Add(1)
	}
	broken.close()
	x.db = db
	x.replaced.send()
	x.changed.send()
	return db, nil
}

// signal wakes all who wait for it. Its zero value is ready to use.
type signal struct {
	mu      sync.Mutex
	waiting chan struct{}
}

// next returns a channel that the next send closes.
func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		s.waiting = make(chan struct{})
	}
	return s.waiting
}

func (s *signal) send() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting != nil {
		close(s.waiting)
		s.waiting = nil
	}
}
