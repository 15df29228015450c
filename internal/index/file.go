package index

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// A database is named changes-VERSION-RANDOM.db. A new one never has the name of an old one, because another process
// may still have that open, and SQLite finds a database's log by its name.
const (
	filePrefix = "changes-"
	fileSuffix = ".db"
	lockName   = "lock"

	// lockTimeout bounds the wait for another process.
	lockTimeout = time.Minute
	// maxReaders bounds the connections that read. Each caches up to 2 MiB.
	maxReaders = 4
)

// errDamaged means that the database has rows which the index cannot have written.
var errDamaged = errors.New("the index is damaged")

// database is one SQLite file, and what this process has loaded of it.
type database struct {
	path            string
	file            os.FileInfo
	readers, writer *sql.DB
	table           table
}

// openDatabase opens the folder's database, or makes one. It removes the files whose names start with unwanted, except
// those of the database that it returns.
func openDatabase(dir, unwanted string) (_ *database, created bool, _ error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, false, err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, false, fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Unlock() }()

	names := databaseFiles(dir)
	at := slices.IndexFunc(names, func(name string) bool {
		return strings.HasPrefix(name, filePrefix+formatVersion+"-") && strings.HasSuffix(name, fileSuffix) &&
			name != unwanted
	})
	if at >= 0 {
		db, err := connect(filepath.Join(dir, names[at]))
		if !isDamage(err) {
			removeFiles(dir, names, unwanted, names[at])
			return db, false, err
		}
		removeFiles(dir, names, names[at], "")
	}
	removeFiles(dir, names, unwanted, "")
	db, err := create(filepath.Join(dir, filePrefix+formatVersion+"-"+strings.ToLower(rand.Text()[:10])+fileSuffix))
	return db, true, err
}

// databaseFiles lists the databases of all versions, with their logs.
func databaseFiles(dir string) (names []string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), filePrefix) {
			names = append(names, file.Name())
		}
	}
	return names
}

// removeFiles removes those that start with a prefix, but not a database to keep, which may be empty, and its logs.
func removeFiles(dir string, names []string, prefix, keep string) {
	for _, name := range names {
		if strings.HasPrefix(name, prefix) && (keep == "" || !strings.HasPrefix(name, keep)) {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
}

func create(path string) (*database, error) {
	// SQLite gives its logs the permissions of the database.
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", address(path))
	if err != nil {
		return nil, err
	}
	_, err = db.Exec("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; BEGIN;" + tables + "COMMIT;")
	if err := errors.Join(err, db.Close()); err != nil {
		return nil, err
	}
	return connect(path)
}

func connect(path string) (*database, error) {
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	// These only parse the address.
	readers, _ := sql.Open("sqlite", address(path, "query_only(1)"))
	writerPragmas := []string{"cache_size(-8192)", "journal_size_limit(8388608)", "secure_delete(FAST)"}
	writer, _ := sql.Open("sqlite", address(path, writerPragmas...)+"&_txlock=immediate")
	readers.SetMaxOpenConns(maxReaders)
	readers.SetMaxIdleConns(maxReaders)
	writer.SetMaxOpenConns(1)
	db := &database{path: path, file: file, readers: readers, writer: writer}
	if err := inTransaction(readers, func(tx *sql.Tx) error { _, err := readMeta(tx); return err }); err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

// address never has SQLite create the file, so that one which was removed is noticed.
func address(path string, pragmas ...string) string {
	// A power cut may lose the last writes, which are then made again. The hub may have no folder for temporary files.
	pragmas = append(pragmas, fmt.Sprintf("busy_timeout(%d)", lockTimeout.Milliseconds()), "synchronous(NORMAL)",
		"temp_store(MEMORY)")
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	query := url.Values{"mode": {"rw"}, "_pragma": pragmas}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String()
}

func (db *database) close() {
	_ = db.readers.Close()
	_ = db.writer.Close()
}

// isLost reports whether the file has been removed, replaced or emptied. Its connections would not notice.
func (db *database) isLost() bool {
	now, err := os.Stat(db.path)
	return errors.Is(err, os.ErrNotExist) || err == nil && (!os.SameFile(db.file, now) || now.Size() == 0)
}

// isDamage reports whether a new database would mend an error. It would not mend a full disk.
func isDamage(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return errors.Is(err, errDamaged)
	}
	// The low byte is the primary code. The plain error is that of a missing table.
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT:
		return true
	}
	return failure.Code() == sqlite3.SQLITE_IOERR_SHORT_READ
}
