package remote

import (
	"strings"
	"testing"
	"time"

	"github.com/hiddeco/sshsig"
)

func TestHostileHeadersMakeValidCommits(t *testing.T) {
	f := newFixture(t)
	p := NewPack(Commit{})
	for _, name := range []string{"", " ", "<>", "a\ncommitter Forged <f@example.com> 1 +0000", "a\n\nb", "a> 1 +0000", "a\x00b", "a\r", "\xff", "a\u2028b"} {
		// The time is left zero, which is before any that Git can hold.
		check(t, p.Commit(edit(t, p.Tip().Tree, files{"a": "by " + name}), Header{Author: Person{name, name}, Committer: us, Message: name}))
	}
	check(t, f.remote.Push(t.Context(), "main", Head{}, p))
	f.git("fsck", "--strict")
	for committer := range strings.SplitSeq(f.git("log", "--format=%cn", "main"), "\n") {
		if committer != us.Name {
			t.Errorf("got the committer %q", committer)
		}
	}
}

func TestASignatureCoversTheRestOfTheCommit(t *testing.T) {
	f, key := newFixture(t), newKey(t)
	p := NewPack(Commit{})
	check(t, p.Commit(edit(t, nil, files{"a": "1"}), Header{Author: Person{"Zoë", "z@example.com"}, Committer: us,
		When: time.Unix(1700000000, 0), Message: "Subject\n\nBody", Signer: key}))
	check(t, f.remote.Push(t.Context(), "main", Head{}, p))
	if got := f.git("log", "--format=%an|%ae|%at|%s|%b", "main"); got != "Zoë|z@example.com|1700000000|Subject|Body" {
		t.Errorf("got %q", got)
	}
	head, rest, _ := strings.Cut(f.git("cat-file", "commit", "main"), "gpgsig ")
	armored, message, _ := strings.Cut(rest, "\n\n")
	signature, err := sshsig.Unarmor([]byte(strings.ReplaceAll(armored, "\n ", "\n")))
	check(t, err)
	check(t, sshsig.Verify(strings.NewReader(head+"\n"+message+"\n"), signature, key.PublicKey(), signature.HashAlgorithm, "git"))
}
