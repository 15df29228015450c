package e2e

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/helm"
)

func TestAJoinedAccountReadsReleasesWithAllResources(t *testing.T) {
	s := newScenario(t)
	s.setRevision("api", 1, helm.Deployed)
	s.join("$ns", "--allow-namespace=$ns")
	s.target("live", "clusterProviderRef: {name: $ns}")
	s.rule("live", releasesRule)
	s.awaitMessage("WatchRule", "live", "Ready=False/WatchNotPermitted", ContainSubstring("secrets"))

	s.join("$ns", "--all-resources")
	s.awaitFile("live/$ns/backflow.dev/helmreleases/api.yaml", "status: deployed\n")
}
