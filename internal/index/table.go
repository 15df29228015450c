package index

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"
	"unique"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/actor"
)

// table is what a process keeps of a database in memory.
type table struct {
	mu sync.RWMutex
	loaded
}

type loaded struct {
	meta
	folders map[Folder]*folderRow
	// names has the name of each folder, by its id.
	names map[int32]Folder
	// directories are by the id of their folder.
	directories map[int32]Directories
	// sections and authors have each row at its id.
	sections []section
	authors  []authorRow
	// entries are newest first. lastPack is the id of the last row that they came from.
	entries  []entry
	lastPack int64
}

// folderRow never changes, so it may be kept after a query.
type folderRow struct {
	Folder
	id               int32
	sensitive, birth string
	version          int64
	progress
}

// masks reports whether the folder's summaries leave out some types. They may leave out more, or else two commands with
// different settings would rebuild the folder in turn.
func (f *folderRow) masks(sensitive catalog.Names) bool {
	masked := splitNames(f.sensitive)
	return !slices.ContainsFunc(sensitive, func(name string) bool { return !slices.Contains(masked, name) })
}

// section is the objects of one kind in one namespace of one cluster. All its changes have the same readers.
type section struct {
	// folder is zero where no row has the id.
	folder int32
	// cluster is from a trailer. If there is none, directory is that of the objects' files.
	cluster, directory string
	kind               schema.GroupKind
	namespace          string
	// defines is the name of a Namespace, each of which has a section of its own.
	defines string

	// inferred is the directory's cluster.
	inferred string
	// arrived is the section's last entry that following added, or has the id zero.
	arrived entry
	// active is the period from its first change to its last.
	active period
}

type author struct {
	git.Person
	actor actor.Kind
}

type authorRow struct {
	author
	// active is the period from the author's first change to the last.
	active period
}

// snapshot is a table and a transaction of the same version. It is valid during one query.
type snapshot struct {
	*loaded
	ctx context.Context
	tx  *sql.Tx
	// followed is that of the Index.
	followed *sync.Map
}

// readable returns nil for a folder that is not indexed, or whose rows may have values of a type that has become
// sensitive. Its follower drops those, but a query may come first.
func (s snapshot) readable(name Folder) *folderRow {
	stored, _ := s.followed.Load(name.Branch)
	sensitive, _ := stored.(map[string]catalog.Names)
	if row := s.folders[name]; row != nil && row.masks(sensitive[name.Path]) {
		return row
	}
	return nil
}

func (db *database) read(ctx context.Context, followed *sync.Map, do func(snapshot) error) error {
	t := &db.table
	isCurrent := false
	// The lock comes first, so that the transaction is never older than the table.
	err := locked(t.mu.RLocker(), db.readers, func(tx *sql.Tx) error {
		m, err := readMeta(tx)
		if isCurrent = m == t.meta; err != nil || !isCurrent {
			return err
		}
		return do(snapshot{&t.loaded, ctx, tx, followed})
	})
	if err != nil || isCurrent {
		return err
	}
	return locked(&t.mu, db.readers, func(tx *sql.Tx) error {
		if err := t.load(tx); err != nil {
			t.loaded = loaded{}
			return err
		}
		return do(snapshot{&t.loaded, ctx, tx, followed})
	})
}

func locked(lock sync.Locker, db *sql.DB, do func(*sql.Tx) error) error {
	lock.Lock()
	defer lock.Unlock()
	return inTransaction(db, do)
}

// load reads what has been written since the last call.
func (t *loaded) load(tx *sql.Tx) error {
	m, err := readMeta(tx)
	if err != nil || m == t.meta {
		return err
	}
	if m.generation != t.generation {
		*t = loaded{
			folders: map[Folder]*folderRow{}, names: map[int32]Folder{},
			sections: make([]section, 1), authors: make([]authorRow, 1),
		}
	}
	for _, load := range []func(*sql.Tx) error{
		t.loadFolders, t.loadDirectories, t.loadSections, t.loadAuthors, t.loadEntries,
	} {
		if err := load(tx); err != nil {
			return err
		}
	}
	t.meta = m
	return nil
}

func (t *loaded) loadFolders(tx *sql.Tx) error {
	var f folderRow
	var encoded []byte
	query := sqlOf(`SELECT id, branch, path, sensitive, birth, version, progress FROM folders WHERE version > ?`,
		t.version)
	return query.each(tx, func() error {
		row := f
		if err := json.Unmarshal(encoded, &row.progress); err != nil {
			return fmt.Errorf("%w: %w", errDamaged, err)
		}
		t.folders[row.Folder], t.names[row.id] = &row, row.Folder
		return nil
	}, &f.id, &f.Branch, &f.Path, &f.sensitive, &f.birth, &f.version, &encoded)
}

func (t *loaded) loadDirectories(tx *sql.Tx) error {
	t.directories = map[int32]Directories{}
	var folder int32
	var d Directory
	var written int64
	query := sqlOf(`SELECT folder, path, cluster, written FROM directories
		ORDER BY folder, path, written DESC, cluster`)
	return query.each(tx, func() error {
		d.Written = time.Unix(written, 0)
		t.directories[folder] = append(t.directories[folder], d)
		return nil
	}, &folder, &d.Path, &d.Cluster, &written)
}

func (t *loaded) loadSections(tx *sql.Tx) error {
	var id int
	var s section
	query := sqlOf(`SELECT id, folder, cluster, directory, api_group, kind, namespace, defines
		FROM sections WHERE id >= ? ORDER BY id`, len(t.sections))
	err := query.each(tx, func() (err error) {
		// Many sections have the same texts.
		for _, text := range []*string{&s.cluster, &s.kind.Group, &s.kind.Kind, &s.namespace} {
			*text = unique.Make(*text).Value()
		}
		t.sections, err = putAt(t.sections, id, s)
		return err
	}, &id, &s.folder, &s.cluster, &s.directory, &s.kind.Group, &s.kind.Kind, &s.namespace, &s.defines)
	for i := range t.sections {
		if s := &t.sections[i]; s.cluster == "" {
			s.inferred = t.directories[s.folder].ClusterOf(s.directory)
		}
	}
	return err
}

func (t *loaded) loadAuthors(tx *sql.Tx) error {
	var id int
	var a authorRow
	query := sqlOf(`SELECT id, name, email, actor FROM authors WHERE id >= ? ORDER BY id`, len(t.authors))
	return query.each(tx, func() (err error) {
		t.authors, err = putAt(t.authors, id, a)
		return err
	}, &id, &a.Name, &a.Email, &a.actor)
}

// maxIDGap is the most ids that dropped rows may have left unused. After a larger gap, the index is rebuilt.
const maxIDGap = 1 << 20

// putAt appends a row so that its id is its position.
func putAt[T any](rows []T, id int, row T) ([]T, error) {
	if id < len(rows) || id > len(rows)+maxIDGap {
		return nil, errDamaged
	}
	return append(append(rows, make([]T, id-len(rows))...), row), nil
}

func (t *loaded) loadEntries(tx *sql.Tx) error {
	var added []entry
	var packed sql.RawBytes
	err := sqlOf(`SELECT id, packed FROM entries WHERE id > ? ORDER BY id`, t.lastPack).each(tx, func() (err error) {
		added, err = unpack(added, packed)
		return err
	}, &t.lastPack, &packed)
	if err != nil {
		return err
	}
	for _, e := range added {
		if uint(e.section) >= uint(len(t.sections)) || uint(e.author) >= uint(len(t.authors)) {
			return errDamaged
		}
		s, second := &t.sections[e.section], period{first: e.time, last: e.time, isSet: true}
		if e.id < s.arrived.id {
			s.arrived = e
		}
		s.active.extend(second)
		t.authors[e.author].active.extend(second)
	}
	t.entries = mergeEntries(t.entries, added)
	return nil
}
