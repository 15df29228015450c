package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/helm"
)

const expiredEvent = `{"type":"ERROR","object":{"kind":"Status","apiVersion":"v1","status":"Failure",` +
	`"message":"too old resource version","reason":"Expired","code":410}}` + "\n"

// withLostReleaseEvents makes the ClusterProvider $ns. While change runs, its watch of Helm's Secrets loses the
// namespace's events, and then it ends with a 410.
func (s *scenario) withLostReleaseEvents() (lose func(change func())) {
	var losing atomic.Bool
	last := helm.SecretName("last", 1)
	s.throughProxy(func(*http.Request) {}, func(r *http.Response) {
		query := r.Request.URL.Query()
		if !query.Has("watch") || query.Get("fieldSelector") != helm.FieldSelector {
			return
		}
		editLines(r, func(line string) string {
			switch {
			case !losing.Load():
				return line
			case strings.Contains(line, last):
				losing.Store(false)
				return expiredEvent
			}
			return ""
		})
	})
	return func(change func()) {
		losing.Store(true)
		change()
		s.setRevision("last", 1, helm.Deployed)
	}
}

func TestReleasesAreListedAgainAfterTheirWatchExpires(t *testing.T) {
	s := newScenario(t)
	lose := s.withLostReleaseEvents()
	for _, name := range []string{"same", "upgraded", "uninstalled", "pending"} {
		s.setRevision(name, 1, helm.Superseded)
		s.setRevision(name, 2, helm.Deployed)
	}
	s.mirror(viaProxy+", prune: {mode: Always}, "+encryptedTo(s.ageKey()), releasesRule)
	before := s.git("rev-parse", "main")

	lose(func() {
		s.deleteRevisions("same", 1)
		s.setRevision("upgraded", 2, helm.Superseded)
		s.setRevision("upgraded", 3, helm.Deployed)
		s.deleteRevisions("uninstalled", 1, 2)
		s.setRevision("pending", 3, helm.PendingUpgrade)
		s.setRevision("pending", 2, helm.Superseded)
	})
	s.awaitFile(s.releaseFile("last"), "revision: 1\n")
	s.Expect(strings.Split(s.git("diff", "--name-status", "--no-renames", before, "main"), "\n")).To(ConsistOf(
		"A\t"+s.releaseFile("last"), "A\t"+s.recordFile("last"),
		"M\t"+s.releaseFile("upgraded"), "M\t"+s.recordFile("upgraded"),
		"D\t"+s.releaseFile("uninstalled"), "D\t"+s.recordFile("uninstalled"),
	))

	// The new watch goes on from what the list found: an upgrade under way, and one Secret of the first release.
	s.setRevision("pending", 3, helm.Deployed)
	s.awaitFile(s.releaseFile("pending"), "revision: 3\n")
	s.Expect(s.git("log", "-1", "--format=%s", "main")).To(ContainSubstring(": upgrade "))
	s.deleteRevisions("same", 2)
	s.awaitGone(s.releaseFile("same"))
	s.expectNoPlaintext()
}
