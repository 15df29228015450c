package index

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

// A log lists the commits of a side branch by their dates, among those of the main one. Their ids say only when their
// merge arrived. So where a log has such commits, it takes their order from Git.

// mergedAmong returns which commits of some entries arrived with a merge. If any did, it also returns all their hashes.
func mergedAmong(s snapshot, entries []entry) (hashes map[int32]git.Hash, merged map[int32]bool, _ error) {
	const among = ` FROM commits WHERE id IN (SELECT value FROM json_each(?))`
	arrived := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.id > 0 })
	merged, err := sqlOf(`SELECT id`+among+` AND merged`, idList(arrived, commitOf)).ids(s.tx)
	if err != nil || len(merged) == 0 {
		return nil, nil, err
	}
	hashes = map[int32]git.Hash{}
	var id int32
	var hash []byte
	err = sqlOf(`SELECT id, hash`+among, idList(entries, commitOf)).
		each(s.tx, func() error { hashes[id] = hashOf(hash); return nil }, &id, &hash)
	return hashes, merged, err
}

// sortByWalk walks the branch until it has met the merged commits. The entries that it has not met keep their order.
func sortByWalk(
	ctx context.Context, clone *git.Clone, entries []entry, hashes map[int32]git.Hash, merged map[int32]bool,
) error {
	const unmet = math.MaxInt
	ranks, waiting := map[git.Hash]int{}, map[git.Hash]bool{}
	for id, hash := range hashes {
		ranks[hash] = unmet
		if merged[id] {
			waiting[hash] = true
		}
	}
	var walker history.Walker
	rank := 0
	for pending := []git.Hash{clone.Tip}; len(pending) > 0 && len(waiting) > 0; {
		steps, err := walker.Steps(ctx, clone, pending, maxBatchCommits)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for _, step := range steps {
			if ranks[step.Hash] == unmet {
				ranks[step.Hash] = rank
				rank++
			}
			delete(waiting, step.Hash)
			pending = step.Pending
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Compare(ranks[hashes[a.commit]], ranks[hashes[b.commit]])
	})
	return nil
}
