package index

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// entriesInPack is how many entries one row has after a drop.
const entriesInPack = 4096

// Retain drops every folder that keep does not want, with its changes. Take a folder from its follower first.
func (x *Index) Retain(ctx context.Context, keep func(Folder) bool) error {
	x.forgetFollowers(keep)
	for {
		var all []*folderRow
		err := x.read(ctx, func(s snapshot) error {
			all = nil
			for _, row := range s.folders {
				all = append(all, row)
			}
			return nil
		})
		unwanted := slices.DeleteFunc(all, func(row *folderRow) bool { return keep(row.Folder) })
		if err != nil || len(unwanted) == 0 {
			return err
		}
		if err := x.drop(ctx, unwanted); !errors.Is(err, errOvertaken) {
			return err
		}
	}
}

// forgetFollowers frees what the index knows of the followers that have no folder to keep.
func (x *Index) forgetFollowers(keep func(Folder) bool) {
	for name, stored := range x.followed.Range {
		branch, _ := name.(string)
		folders, _ := stored.(map[string]catalog.Names)
		isKept := func(path string) bool { return keep(Folder{branch, path}) }
		if !slices.ContainsFunc(slices.Collect(maps.Keys(folders)), isKept) {
			x.followed.Delete(name)
		}
	}
}

// drop removes some folders with all their rows, and gives the space back. It leaves nothing of them in the files,
// since their summaries may have values of a type that has become sensitive.
func (x *Index) drop(ctx context.Context, folders []*folderRow) error {
	if err := x.write(ctx, func(w *writer) error { return w.drop(folders) }); err != nil {
		return err
	}
	return x.use(ctx, func(db *database) error {
		_, err := db.writer.Exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
		return err
	})
}

func (w *writer) drop(folders []*folderRow) error {
	for _, f := range folders {
		if err := w.check(f); err != nil {
			return err
		}
	}
	w.generation++
	ids := idList(folders, func(f *folderRow) int32 { return f.id })
	const ofFolders = ` WHERE folder IN (SELECT value FROM json_each(?))`
	kept, dropped, err := w.splitEntries(sqlOf(`SELECT id FROM sections`+ofFolders, ids))
	if err != nil {
		return err
	}
	if len(kept) == 0 {
		// This is far quicker than deleting each row.
		w.exec(`INSERT INTO terms (terms) VALUES ('delete-all')`)
		for _, name := range []string{"changes", "commits", "touched", "objects", "authors"} {
			w.exec(`DELETE FROM ` + name)
		}
	} else if len(dropped) > 0 {
		w.exec(`DELETE FROM terms WHERE rowid IN (SELECT value FROM json_each(?))`, idList(dropped, idOf))
		w.exec(`INSERT INTO terms (terms) VALUES ('optimize')`)
		w.exec(`DELETE FROM changes WHERE id IN (SELECT value FROM json_each(?))`, idList(dropped, idOf))
		w.exec(`DELETE FROM commits`+ofFolders, ids)
		w.exec(`DELETE FROM touched WHERE id NOT IN (SELECT touched FROM commits)`)
		w.exec(`DELETE FROM objects WHERE section IN (SELECT id FROM sections`+ofFolders+`)`, ids)
	}
	w.exec(`DELETE FROM sections`+ofFolders, ids)
	w.exec(`DELETE FROM directories`+ofFolders, ids)
	w.exec(`DELETE FROM folders WHERE id IN (SELECT value FROM json_each(?))`, ids)
	w.exec(`DELETE FROM entries`)
	for entries := range slices.Chunk(kept, entriesInPack) {
		w.addEntries(entries)
	}
	w.exec(`PRAGMA incremental_vacuum`)
	return w.err
}

// splitEntries returns the stored entries outside some sections, and those in them.
func (w *writer) splitEntries(sections statement) (outside, inside []entry, _ error) {
	isInside, err := sections.ids(w.tx)
	if err != nil {
		return nil, nil, err
	}
	var packed sql.RawBytes
	err = sqlOf(`SELECT packed FROM entries`).each(w.tx, func() error {
		entries, err := unpack(nil, packed)
		for _, e := range entries {
			if isInside[e.section] {
				inside = append(inside, e)
			} else {
				outside = append(outside, e)
			}
		}
		return err
	}, &packed)
	slices.SortFunc(inside, inBranchOrder)
	return outside, inside, err
}
