//go:build interop

package browsertest

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func TestInteropManyPeersLoadAfterTheObjectsPage(t *testing.T) {
	var commits []historytest.Commit
	for cluster := range strings.FieldsSeq("a b c d e f g") {
		commits = append(commits, rollOut(cluster, "1.0"))
	}
	repo := historytest.NewRepo(t)
	repo.CommitAll(append(commits, rollOut("g", "1.1"))...)
	b := newTab(t, newServer(t, viewtest.Local(t, repo)).URL)

	b.open("/object?cluster=a&kind=Deployment&name=api")
	b.Eventually(b.count(".elsewhere details")).Should(Equal(6))
	b.do(click(".elsewhere summary"))
	b.Expect(b.text(".elsewhere")()).To(MatchRegexp(`^On other clusters g Differs .* image: example.com/api:1.1`))
}
