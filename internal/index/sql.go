package index

import (
	"database/sql"
	"fmt"
	"strconv"
)

// inTransaction commits if do succeeds. A transaction is short, so it takes no context.
func inTransaction(db *sql.DB, do func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// statement is a query with its arguments.
type statement struct {
	text string
	args []any
}

func sqlOf(text string, args ...any) statement { return statement{text, args} }

// each scans every row into the same columns, and calls found after each.
func (s statement) each(tx *sql.Tx, found func() error, columns ...any) error {
	rows, err := tx.Query(s.text, s.args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return fmt.Errorf("%w: %w", errDamaged, err)
		}
		if err := found(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// ids returns the numbers in a query's one column.
func (s statement) ids(tx *sql.Tx) (map[int32]bool, error) {
	ids := map[int32]bool{}
	var id int64
	err := s.each(tx, func() error { ids[int32(id)] = true; return nil }, &id)
	return ids, err
}

// idList returns the id of each item as a JSON list, for json_each.
func idList[T any](items []T, idOf func(T) int32) string {
	list := []byte("[")
	for i, item := range items {
		if i > 0 {
			list = append(list, ',')
		}
		list = strconv.AppendInt(list, int64(idOf(item)), 10)
	}
	return string(append(list, ']'))
}

// meta is the one row of the table of that name.
type meta struct {
	version, generation int64
	lowest, highest     int32
}

func readMeta(tx *sql.Tx) (m meta, _ error) {
	err := sqlOf(`SELECT version, generation, lowest, highest FROM meta`).
		each(tx, func() error { return nil }, &m.version, &m.generation, &m.lowest, &m.highest)
	if err == nil && m.version == 0 {
		err = errDamaged
	}
	return m, err
}
