package commit

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
)

// modelQueue is a queue of commits, each a list of objects, with a search but no Git.
type modelQueue struct {
	search          search
	commits         [][]objectKey
	pushes          int
	landed, refused []objectKey
	now             time.Time
}

func newModelQueue(sizes ...int) *modelQueue {
	q := &modelQueue{now: time.Now()}
	for i, size := range sizes {
		var objects []objectKey
		for j := range size {
			objects = append(objects, objectKey{id: manifest.ID{Name: fmt.Sprint(i, "-", j)}})
		}
		q.commits = append(q.commits, objects)
	}
	return q
}

func (q *modelQueue) remove(objects []objectKey) {
	for i, commit := range q.commits {
		q.commits[i] = slices.DeleteFunc(slices.Clone(commit), func(k objectKey) bool { return slices.Contains(objects, k) })
	}
	q.commits = slices.DeleteFunc(q.commits, func(commit []objectKey) bool { return len(commit) == 0 })
}

// run pushes until the queue is empty, or the search finds the branch closed.
func (q *modelQueue) run(answer func(objects []objectKey) error) {
	for len(q.commits) > 0 {
		trial, commits := q.search.next(), q.commits
		switch {
		case trial.probe:
			commits = nil
		case trial.objects != nil:
			commits = [][]objectKey{trial.objects}
		case trial.commits > 0:
			commits = commits[:trial.commits]
		}
		objects := slices.Concat(commits...)
		q.pushes++
		err := answer(objects)
		if err == nil {
			q.search.accepted(trial, len(commits))
			q.landed = append(q.landed, objects...)
			q.remove(objects)
			continue
		}
		r := rejection{trial: trial, err: err, at: q.now, commits: len(commits)}
		if len(commits) > 0 {
			r.objects, r.last = commits[0], objects[len(objects)-1]
		}
		switch q.search.rejected(r) {
		case objectRefused:
			q.refused = append(q.refused, objects...)
			q.remove(objects)
		case branchClosed:
			return
		}
	}
}

func TestASearchSetsAsideExactlyWhatIsRefused(t *testing.T) {
	g := NewWithT(t)
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		sizes := make([]int, 1+random.IntN(16))
		for i := range sizes {
			sizes[i] = 1 + random.IntN(8)
		}
		q := newModelQueue(sizes...)
		all := slices.Concat(q.commits...)
		var good, bad []objectKey
		for _, k := range all {
			if len(bad) < maxInARow && random.IntN(20) == 0 {
				bad = append(bad, k)
			} else {
				good = append(good, k)
			}
		}
		q.run(func(objects []objectKey) error {
			if slices.ContainsFunc(objects, func(k objectKey) bool { return slices.Contains(bad, k) }) {
				return remote.ErrRejected
			}
			return nil
		})
		g.Expect(q.refused).To(Equal(bad), "seed %d", seed)
		g.Expect(q.landed).To(Equal(good), "seed %d", seed)
		// The whole queue, the empty commit, 4 halvings of commits, 3 of objects, and each level's last suspect.
		g.Expect(q.pushes).To(BeNumerically("<=", 1+11*len(bad)), "seed %d", seed)
	}
}

func TestAClosedBranchIsNotSearched(t *testing.T) {
	g := NewWithT(t)
	always := func(err error) func([]objectKey) error { return func([]objectKey) error { return err } }
	q := newModelQueue(3, 3, 3, 3)
	q.run(always(errors.Join(remote.ErrRejected, remote.ErrProtected)))
	g.Expect(q.pushes).To(Equal(1), "the host's words are enough")

	for _, round := range []struct {
		why, answer string
		after       time.Duration
		pushes      int
	}{
		{"an unknown answer takes an empty commit", "frozen", 0, 2},
		{"the same answer takes none", "frozen", time.Minute, 1},
		{"until much later", "frozen", probeInterval, 2},
		{"and a new answer takes one", "no", time.Minute, 2},
	} {
		q.pushes, q.now = 0, q.now.Add(round.after)
		q.run(always(errors.New(round.answer)))
		g.Expect(q.pushes).To(Equal(round.pushes), round.why)
	}
	q.pushes = 0
	q.run(always(nil))
	g.Expect(q.landed).To(HaveLen(12))
	g.Expect(q.pushes).To(Equal(1))
}

func TestARuleAgainstEveryFileEndsTheSearch(t *testing.T) {
	g := NewWithT(t)
	q := newModelQueue(500)
	q.run(func(objects []objectKey) error {
		if len(objects) > 0 {
			return remote.ErrRejected
		}
		return nil
	})
	g.Expect(q.refused).To(HaveLen(maxInARow))
	g.Expect(q.commits[0]).To(HaveLen(500 - maxInARow))
}

func TestAChangeGetsPastManyRefusedObjects(t *testing.T) {
	g := NewWithT(t)
	q := newModelQueue(maxInARow+5, 1)
	bad, good := q.commits[0], q.commits[1]
	q.run(func(objects []objectKey) error {
		if slices.ContainsFunc(objects, func(k objectKey) bool { return k != good[0] }) {
			return remote.ErrRejected
		}
		return nil
	})
	g.Expect(q.refused).To(Equal(bad))
	g.Expect(q.landed).To(Equal(good))
}
