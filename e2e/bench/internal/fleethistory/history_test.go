package fleethistory

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
)

func TestGitFindsTheChangesThatAreListed(t *testing.T) {
	g := NewWithT(t)
	var stream bytes.Buffer
	changes, err := Write(&stream, MinCommits, historytest.Start())
	g.Expect(err).NotTo(HaveOccurred())
	repo := historytest.NewRepo(t)
	fastImport := exec.CommandContext(t.Context(), "git", "-C", repo.Dir, "fast-import", "--quiet")
	fastImport.Stdin = &stream
	g.Expect(fastImport.Run()).To(Succeed())

	status := map[string]string{"created": "A", "changed": "M", "deleted": "D"}
	listed := map[string]bool{}
	for _, c := range changes {
		listed[fmt.Sprintf("%d %s %s\t%s", c.Time.Unix(), c.Author, status[c.Action], c.Object.File())] = true
	}
	commit, found := "", 0
	for line := range strings.SplitSeq(repo.Git("log", "--no-renames", "--name-status", "--format=%at %an"), "\n") {
		if strings.Contains(line, "\t") {
			g.Expect(listed[commit+" "+line]).To(BeTrue(), "%s %s is not listed", commit, line)
			found++
		} else if line != "" {
			commit = line
		}
	}
	g.Expect(found).To(Equal(len(changes)))
	g.Expect(changes[len(changes)-1].Time).To(BeTemporally("~", historytest.Start(), time.Second))
}
