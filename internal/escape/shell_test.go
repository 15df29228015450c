package escape

import (
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestShellQuotesOnlyWhatNeedsIt(t *testing.T) {
	NewWithT(t).Expect(Shell("deployment.apps/api", "--repo=git@example.com:a/b.git", "a b", "", "it's", "a\n")).To(
		Equal(`deployment.apps/api --repo=git@example.com:a/b.git 'a b' '' 'it'\''s' $'a\012'`))
}

func TestAShellReadsBackTheSameWords(t *testing.T) {
	g := NewWithT(t)
	words := []string{
		"", " ", "a b", "'", `"`, `\`, `\n`, "$HOME", "$(echo x)", "`echo x`", "*", "~", "=ls", "#", "a;b", "a|b", "!!",
		"{a,b}", "é", "a\nb", "\t'\\1", "\x1b[2J7", "\u202e", "\xff",
	}
	line := Shell(words...)
	g.Expect(Line(line)).To(Equal(line))

	output, err := exec.Command("bash", "-c", `printf '%s\0' `+line).Output()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(output)).To(Equal(strings.Join(words, "\x00") + "\x00"))
}
