package clonecache

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestALocalRepositoryIsFollowedInPlace(t *testing.T) {
	f := newFixture(t)
	branch := OpenLocal(f.repo.Dir, "")
	defer branch.Close()
	f.Expect(branch.Update(f.Context())).To(MatchError(ErrNoBranch))

	for _, change := range []func(){
		func() { f.commit(3) },
		func() { f.repo.Git("repack", "-adq") },
		func() { f.repo.Reset("main~") },
	} {
		changed := branch.Changed()
		change()
		f.Expect(branch.Update(f.Context())).To(Succeed())
		f.Expect(changed).To(BeClosed())
		f.expectAll(branch)

		changed = branch.Changed()
		f.Expect(branch.Update(f.Context())).To(Succeed())
		f.Expect(changed).NotTo(BeClosed())
	}
	f.Expect(branch.Deepen(f.Context())).To(BeFalse())
}
