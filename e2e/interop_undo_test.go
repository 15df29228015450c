//go:build interop

package e2e

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

func TestInteropAHelmOperationIsUndone(t *testing.T) {
	t.Parallel()
	withHelm3And4(t, func(t *testing.T, program string) {
		s := newScenario(t)
		key := s.ageKey()
		s.set("other", "one")
		s.mirror(encryptedTo(key),
			"{resources: [configmaps, secrets, services, deployments, helmreleases.backflow.dev]}")
		o, helm := operator{s, s.source, key, "y\n"}, s.helmAs(program, s.source, fleet.Alice)
		const release = "live/$ns/backflow.dev/helmreleases/api.sops.yaml"
		lastOperation := func() string { return s.git("log", "-1", "--format=%H", "main", "--", s.expand(release)) }

		helm.run("install", "api", store12, "--set", "db.password="+plaintext)
		s.awaitFile(release, "revision: 1\n")
		installed := lastOperation()
		helm.run("upgrade", "api", store13, "--set", "db.password=other")
		s.awaitFile(release, "revision: 2\n")
		upgraded := lastOperation()
		s.kubectl(s.source, fleet.Bob, "patch", "configmap/api-settings", "-p", `{"data": {"byHand": "kept"}}`)

		s.Expect(o.expect(1, "undo --dry-run --overwrite "+installed)).To(And(
			ContainSubstring("Helm has changed the release since"), ContainSubstring(" 0 to delete"),
		))
		s.Expect(o.expect(0, "undo "+upgraded)).NotTo(MatchRegexp("aHVudGVy|hunter2"))
		s.Expect(helm.run("list")).To(MatchRegexp(`api\s+\S+\s+3\s.*deployed\s+store-1\.2\.0`))
		s.Expect(helm.run("get", "values", "api")).To(ContainSubstring(plaintext))
		s.Expect(s.dataOf("api-legacy")).NotTo(BeNil())
		s.Expect(s.dataOf("api-search")).To(BeNil())
		s.Expect(s.dataOf("api-settings")).To(HaveKeyWithValue("byHand", "kept"))
		s.Expect(o.expect(0, "undo "+upgraded)).To(ContainSubstring("nothing to do"))

		helm.run("upgrade", "api", store13, "--set", "db.password=other")
		s.awaitFile(release, "revision: 4\n")
		helm.run("uninstall", "api")
		s.awaitGone(release)
		o.expect(0, "undo "+lastOperation())
		s.Expect(helm.run("list")).To(MatchRegexp(`deployed\s+store-1\.3\.0`))
		s.Expect(s.dataOf("api-search")).NotTo(BeNil())

		helm.run("install", "second", store12)
		s.awaitFile("live/$ns/backflow.dev/helmreleases/second.sops.yaml", "revision: 1\n")
		o.expect(0, "undo "+s.git("log", "-1", "--format=%H", "main", "--", "*/helmreleases/second.sops.yaml"))
		s.Expect(helm.run("list", "--short")).To(Equal("api\n"))
		s.Expect(s.dataOf("second-settings")).To(BeNil())
	})
}
