package index

import (
	"maps"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

// eachRow reads columns of each entry's change and commit, and of further joins, in the order of the entries.
func (s snapshot) eachRow(entries []entry, columns, joins string, found func(entry), into ...any) error {
	if len(entries) == 0 {
		return nil
	}
	// CROSS JOIN keeps SQLite from changing the order of the loops, and so of the rows.
	query := sqlOf(`SELECT changes.id, `+columns+` FROM json_each(?) AS wanted
		CROSS JOIN changes ON changes.id = wanted.value CROSS JOIN commits ON commits.id = commit_id `+joins,
		idList(entries, idOf))
	var id int64
	err := query.each(s.tx, func() error {
		if len(entries) == 0 || int64(entries[0].id) != id {
			return errDamaged
		}
		found(entries[0])
		entries = entries[1:]
		return nil
	}, append([]any{&id}, into...)...)
	if err == nil && len(entries) > 0 {
		return errDamaged
	}
	return err
}

// changesOf reads the rows of some entries that match.
func (s *selection) changesOf(entries []entry) ([]Change, error) {
	messages, err := s.shownOfCommits(entries, "message")
	if err != nil {
		return nil, err
	}
	changes := make([]Change, 0, len(entries))
	var row Change
	var key int64
	var hash []byte
	var action, containers string
	const columns = `changes.key, action, version, moved_from, indirect, summary, containers, name, place, hash, tool`
	err = s.eachRow(entries, columns, `CROSS JOIN objects ON objects.id = object`, func(e entry) {
		c, section, author := row, &s.sections[e.section], s.authors[e.author]
		c.Key, c.Time, c.containers = formatKey(key), time.Unix(e.time, 0), splitNames(containers)
		c.Folder, c.Area = s.names[section.folder], int(s.area[e.section])
		c.Path, c.Commit, c.Action = c.Folder.Path, hashOf(hash), history.Action(action)
		c.ID.Group, c.ID.Kind, c.ID.Namespace = section.kind.Group, section.kind.Kind, section.namespace
		c.Cluster, c.Author, c.Actor = s.clusterOf(section, c.Area), author.Person, author.actor
		c.Message, c.SeesCommit = messages[e.commit]
		if !c.SeesCommit && !isOneTool(c.Tool) {
			c.Tool = ""
		}
		changes = append(changes, c)
	}, &key, &action, &row.ID.Version, &row.MovedFrom, &row.Indirect, &row.Summary, &containers, &row.ID.Name,
		&row.Place, &hash, &row.Tool)
	return changes, err
}

// shownOfCommits returns a column of each entry's commit, by the commit's id. It leaves out the commits of which the
// reader does not see all.
func (s *selection) shownOfCommits(entries []entry, column string) (map[int32]string, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	type row struct {
		id, folder, touched int32
		text                string
	}
	shown := make(map[int32]string, len(entries))
	// unsure has the rows that their directories decide, by the id of those.
	unsure := map[int32][]row{}
	var r row
	var namespaces string
	query := sqlOf(`SELECT id, folder, touched, `+column+`, namespaces FROM commits
		WHERE id IN (SELECT value FROM json_each(?))`, idList(entries, commitOf))
	err := query.each(s.tx, func() error {
		if s.showsNamespaces(r.folder, splitNames(namespaces)) {
			shown[r.id] = r.text
		} else {
			unsure[r.touched] = append(unsure[r.touched], r)
		}
		return nil
	}, &r.id, &r.folder, &r.touched, &r.text, &namespaces)
	if err != nil || len(unsure) == 0 {
		return shown, err
	}
	var id int32
	var directories string
	query = sqlOf(`SELECT id, directories FROM touched WHERE id IN (SELECT value FROM json_each(?))`,
		idList(slices.Collect(maps.Keys(unsure)), func(id int32) int32 { return id }))
	return shown, query.each(s.tx, func() error {
		isShownIn := remember(func(branch string) bool { return s.showsDirectories(branch, splitNames(directories)) })
		for _, r := range unsure[id] {
			if isShownIn(s.names[r.folder].Branch) {
				shown[r.id] = r.text
			}
		}
		return nil
	}, &id, &directories)
}

func hashOf(stored []byte) (hash git.Hash) {
	copy(hash[:], stored)
	return hash
}
