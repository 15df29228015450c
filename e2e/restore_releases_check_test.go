package e2e

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/helm"
)

func TestCheckTriesAReleaseAndWritesNoRevision(t *testing.T) {
	s := newScenario(t)
	o := operator{s, s.source, nil, ""}
	s.pushDocuments(s.documentsOf(s.revision("api", 1, helm.Deployed))...)
	s.Expect(o.expect(0, "restore --check")).
		To(ContainSubstring("0 problem(s) in 0 object(s), 0 not checked in full; 2 to restore"))
	s.Expect(s.revisionsIn(s.ns)).To(BeEmpty())

	s.installRevisions(s.revision("api", 2, helm.Deployed))
	s.Expect(o.expect(0, "restore --check")).To(ContainSubstring("2 to restore"))
	s.Expect(s.revisionsIn(s.ns)).To(ConsistOf("api 2 deployed 1.2.0"))

	// A label cannot have this value, so the cluster refuses the revision's Secret.
	refused := s.revision("refused", 1, helm.Deployed)
	refused.Labels = map[string]string{"team": "not a label"}
	s.pushDocuments(append(s.documentsOf(refused), s.documentsOf(s.revision("api", 1, helm.Deployed))...)...)
	s.installRevisions(s.revision("api", 3, helm.PendingUpgrade))
	s.Expect(o.expect(1, "restore --check")).To(And(
		MatchRegexp(`admission: .*metadata.labels.*\n +HelmRelease \S+/refused\n`),
		MatchRegexp(`refused: revision 3 of the Helm release api is pending-upgrade`),
		Not(ContainSubstring(plaintext)),
	))
}
