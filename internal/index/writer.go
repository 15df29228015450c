package index

import (
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"strings"
)

// errOvertaken means that another follower has written to a folder since this one read its progress.
var errOvertaken = errors.New("another follower has written to the folder")

// writer is one transaction. After its first error it does nothing, so that its callers need not check each step.
type writer struct {
	meta
	tx       *sql.Tx
	err      error
	prepared map[string]*sql.Stmt
	// authors and touched have the ids that have been looked up.
	authors map[author]int32
	touched map[string]int32
	// entries are those of the changes that were added, and terms has the terms of each.
	entries []entry
	terms   []string
}

func writeIn(tx *sql.Tx, do func(*writer) error) error {
	m, err := readMeta(tx)
	if err != nil {
		return err
	}
	w := &writer{
		meta: m, tx: tx, prepared: map[string]*sql.Stmt{}, authors: map[author]int32{}, touched: map[string]int32{},
	}
	w.version++
	if err := do(w); err != nil {
		return err
	}
	// These go in together and with rising ids, since FTS5 would otherwise write a segment for each.
	for i, e := range w.entries {
		w.exec(`INSERT INTO terms (rowid, text) VALUES (?, ?)`, e.id, w.terms[i])
	}
	w.addEntries(w.entries)
	w.exec(`UPDATE meta SET version = ?, generation = ?, lowest = ?, highest = ?`,
		w.version, w.generation, w.lowest, w.highest)
	return w.err
}

// prepare returns nil after an error.
func (w *writer) prepare(query string) *sql.Stmt {
	if w.err == nil && w.prepared[query] == nil {
		w.prepared[query], w.err = w.tx.Prepare(query)
	}
	if w.err != nil {
		return nil
	}
	return w.prepared[query]
}

// exec returns the id of the row that it inserted, if it did.
func (w *writer) exec(query string, args ...any) int32 {
	statement := w.prepare(query)
	if statement == nil {
		return 0
	}
	var result sql.Result
	if result, w.err = statement.Exec(args...); w.err != nil {
		return 0
	}
	id, _ := result.LastInsertId()
	return int32(id)
}

// find returns the number that a query gives, or zero if it gives no row.
func (w *writer) find(query string, args ...any) (number int32) {
	if statement := w.prepare(query); statement != nil {
		if err := statement.QueryRow(args...).Scan(&number); !errors.Is(err, sql.ErrNoRows) {
			w.err = err
		}
	}
	return number
}

// findOrAdd takes two statements with the same arguments.
func (w *writer) findOrAdd(find, add string, args ...any) int32 {
	if id := w.find(find, args...); id != 0 {
		return id
	}
	return w.exec(add, args...)
}

// check returns errOvertaken unless a folder is still as it was read.
func (w *writer) check(f *folderRow) error {
	found := w.find(`SELECT id FROM folders WHERE id = ? AND birth = ? AND version = ?`, f.id, f.birth, f.version)
	if w.err == nil && found == 0 {
		return errOvertaken
	}
	return w.err
}

// addFolder does nothing if another follower has added it.
func (w *writer) addFolder(folder Folder, sensitive string, p progress) {
	w.exec(`INSERT OR IGNORE INTO folders (branch, path, sensitive, birth, version, progress)
		VALUES (?, ?, ?, ?, ?, ?)`,
		folder.Branch, folder.Path, sensitive, rand.Text(), w.version, encodeProgress(p))
}

func (w *writer) setProgress(f *folderRow, p progress) {
	w.exec(`UPDATE folders SET version = ?, progress = ? WHERE id = ?`, w.version, encodeProgress(p), f.id)
}

func encodeProgress(p progress) string {
	// Its types can all be encoded.
	encoded, _ := json.Marshal(p)
	return string(encoded)
}

// reserve returns the first of some ids: below all others for changes that arrive, and else above them.
func (w *writer) reserve(count int, arriving bool) int32 {
	if int64(w.highest)-int64(w.lowest)+int64(count) > math.MaxInt32 {
		// A new database starts from zero again.
		w.err = errDamaged
	}
	if arriving {
		w.lowest -= int32(count)
		return w.lowest
	}
	w.highest += int32(count)
	return w.highest - int32(count) + 1
}

// addCommit stores a commit under the ids from first on. It reports false if the folder has it already.
func (w *writer) addCommit(folder, first int32, r *commitRecord) bool {
	if w.find(`SELECT id FROM commits WHERE hash = ? AND folder = ?`, r.hash[:], folder) != 0 {
		return false
	}
	w.exec(`INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, first, r.hash[:], folder, len(r.changes),
		r.tool, r.message, r.searched, w.touchedID(r.touched), r.namespaces, r.merged)
	for dir := range r.directories {
		w.exec(`INSERT INTO directories VALUES (?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET written = excluded.written WHERE written < excluded.written`,
			folder, dir, r.cluster, r.time)
	}
	for i, c := range r.changes {
		e := entry{time: r.time, id: first + int32(i), commit: first, author: w.authorID(r.author), traits: traitsOf(c)}
		e.section = w.sectionID(folder, sectionOf(r.cluster, c.Locator))
		e.object = w.findOrAdd(`SELECT id FROM objects WHERE folded = ? AND section = ? AND name = ? AND place = ?`,
			`INSERT INTO objects (folded, section, name, place) VALUES (?, ?, ?, ?)`,
			strings.ToLower(c.ID.Name), e.section, c.ID.Name, c.Place)
		w.exec(`INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, e.id, c.key, first, e.object,
			string(c.Action), c.ID.Version, c.MovedFrom, c.Indirect, c.summary, joinNames(c.containers))
		w.entries, w.terms = append(w.entries, e), append(w.terms, c.terms)
	}
	return true
}

func (w *writer) authorID(a author) int32 {
	if w.authors[a] == 0 {
		w.authors[a] = w.findOrAdd(`SELECT id FROM authors WHERE name = ? AND email = ? AND actor = ?`,
			`INSERT INTO authors (name, email, actor) VALUES (?, ?, ?)`, a.Name, a.Email, int(a.actor))
	}
	return w.authors[a]
}

func (w *writer) touchedID(directories string) int32 {
	if w.touched[directories] == 0 {
		w.touched[directories] = w.findOrAdd(`SELECT id FROM touched WHERE directories = ?`,
			`INSERT INTO touched (directories) VALUES (?)`, directories)
	}
	return w.touched[directories]
}

func (w *writer) sectionID(folder int32, s section) int32 {
	const columns = `(folder, cluster, directory, api_group, kind, namespace, defines)`
	const values = `(?, ?, ?, ?, ?, ?, ?)`
	return w.findOrAdd(`SELECT id FROM sections WHERE `+columns+` = `+values,
		`INSERT INTO sections `+columns+` VALUES `+values,
		folder, s.cluster, s.directory, s.kind.Group, s.kind.Kind, s.namespace, s.defines)
}

func (w *writer) addEntries(entries []entry) {
	if len(entries) > 0 {
		w.exec(`INSERT INTO entries (packed) VALUES (?)`, pack(entries))
	}
}
