package history

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
)

func TestCommitsAfter(t *testing.T) {
	t.Parallel()
	r := newRepo(t,
		byPerson(1, one("a", "1")),
		byPerson(2, one("b", "1")),
		byPerson(3, one("a", "2")).on(1),
		byPerson(4, one("a", "dropped")),
		byPerson(5, one("b", "1")).on(3, 2),
		byPerson(6, one("a", "3")),
		byPerson(7, one("a", "4")),
	)
	for _, c := range []struct {
		old, limit, depth int
		want              []int
		err               error
	}{
		{old: 7, limit: 9},
		{old: 5, limit: 2, want: []int{7, 6}},
		{old: 3, limit: 9, want: []int{7, 6, 5, 2}},
		{old: 1, limit: 9, want: []int{7, 6, 5, 3, 2}},
		{old: 5, limit: 1, err: ErrRewritten},
		{old: 4, limit: 9, err: ErrRewritten},
		{old: 3, limit: 9, depth: 1, err: git.ErrShallow},
	} {
		commits, err := CommitsAfter(r.shallow(c.depth).open(), r.hash(c.old), hour(c.old), c.limit)
		if c.err != nil {
			r.Expect(err).To(MatchError(c.err), "%+v", c)
			continue
		}
		r.Expect(err).NotTo(HaveOccurred())
		r.Expect(commits).To(HaveLen(len(c.want)), "%+v", c)
		for i, position := range c.want {
			r.Expect(commits[i].Hash).To(Equal(r.hash(position)), "%+v", c)
		}
	}
}
