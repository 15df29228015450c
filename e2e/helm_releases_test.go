package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

const releasesRule = "{resources: [helmreleases.backflow.dev]}"

// revisionOf has the chart version 1.NUMBER.0, and a password among its values.
func (s *scenario) revisionOf(name string, number int, status helm.Status) helmtest.Release {
	return helmtest.Release{
		Namespace: s.ns,
		Name:      name,
		Spec:      helm.Spec{Version: fmt.Sprintf("1.%d.0", number), Revision: number, Status: status},
		Values:    manifest.Map{"db": manifest.Map{"password": plaintext}},
	}
}

// setRevision writes a revision's Secret on the source, as Helm would.
func (s *scenario) setRevision(name string, number int, status helm.Status) {
	s.t.Helper()
	s.setHelmSecret(s.revisionOf(name, number, status).Secret(s.t))
}

func (s *scenario) setHelmSecret(secret manifest.Map) {
	s.t.Helper()
	s.upsert(s.source, &unstructured.Unstructured{Object: secret})
}

func (s *scenario) deleteRevisions(name string, numbers ...int) {
	s.t.Helper()
	for _, number := range numbers {
		secret := &corev1.Secret{ObjectMeta: s.meta(helm.SecretName(name, number))}
		s.Expect(s.source.Delete(s.ctx, secret)).To(Succeed())
	}
}

func (s *scenario) releaseFile(name string) string {
	return "live/" + s.ns + "/backflow.dev/helmreleases/" + name + ".sops.yaml"
}

func (s *scenario) plainReleaseFile(name string) string {
	return strings.TrimSuffix(s.releaseFile(name), ".sops.yaml") + ".yaml"
}

func (s *scenario) recordFile(name string) string {
	return "live/" + s.ns + "/backflow.dev/helmreleaserecords/" + name + ".sops.yaml"
}

func TestAReleaseFollowsItsSecrets(t *testing.T) {
	s := newScenario(t)
	s.setRevision("api", 8, helm.Superseded)
	s.setRevision("api", 9, helm.Deployed)
	s.setSecret("db", "")
	s.mirror(encryptedTo(s.ageKey()), releasesRule+", {resources: [secrets]}")
	s.Expect(slices.Collect(maps.Keys(s.files()))).To(ConsistOf(
		"live/.sops.yaml", s.secretPath("db"), s.releaseFile("api"), s.recordFile("api")))
	s.Expect(s.files()[s.releaseFile("api")]).To(And(
		ContainSubstring(`version: "1.9.0"`), ContainSubstring("status: deployed\n"),
		ContainSubstring("password: ENC[")))
	s.Expect(s.files()[s.recordFile("api")]).To(ContainSubstring("record: ENC["))
	documents := []string{s.releaseFile("api"), s.recordFile("api")}

	// The states in the middle of an upgrade change no document.
	s.setRevision("api", 10, helm.PendingUpgrade)
	s.setRevision("api", 9, helm.Superseded)
	s.setRevision("api", 10, helm.Deployed)
	s.awaitFile(s.releaseFile("api"), "revision: 10\n")
	s.Expect(s.commits(documents...)).To(Equal(2))

	// Deleting a failed revision by hand brings back the one before it.
	s.setRevision("api", 11, helm.PendingUpgrade)
	s.setRevision("api", 11, helm.Failed)
	s.awaitFile(s.releaseFile("api"), "status: failed\n")
	s.deleteRevisions("api", 11)
	s.awaitFile(s.releaseFile("api"), "revision: 10\n")

	s.driftCheck("")
	s.checkNow("True/NoDrift")
	s.push(map[string]string{
		s.releaseFile("api"): strings.Replace(s.files()[s.releaseFile("api")], "1.10.0", "7.0.0", 1),
		s.recordFile("api"):  "",
	})
	drift, _ := s.checkNow("False/Drifted")
	s.Expect(describeDrift(drift)).To(ConsistOf(HavePrefix("Changed HelmRelease api"), "Extra HelmReleaseRecord api"))
	s.requestSnapshot("mend")

	// The deletion of a namespace takes the Secrets in the order of their names.
	before := s.commits(documents...)
	s.deleteRevisions("api", 10, 8, 9)
	s.awaitGone(s.releaseFile("api"))
	s.Expect(s.files()).NotTo(HaveKey(s.recordFile("api")))
	s.Expect(s.commits(documents...)).To(Equal(before + 1))
	s.expectNoPlaintext()
}

func TestADamagedRecordCostsOnlyItself(t *testing.T) {
	s := newScenario(t)
	s.setRevision("api", 1, helm.Deployed)
	bomb := bytes.Repeat([]byte(" "), helm.MaxRecordSize+1)
	s.setHelmSecret(s.revisionOf("large", 1, helm.Deployed).DamagedSecret(t, bomb))
	s.mirror(encryptedTo(s.ageKey())+", prune: {mode: Always}", releasesRule)
	before := s.files()

	s.setHelmSecret(s.revisionOf("api", 2, helm.Deployed).DamagedSecret(t, []byte(`{"version": "`+plaintext+`"}`)))
	skipped := func() string { return fmt.Sprintf("%+v", s.status().Skipped) }
	s.Eventually(skipped).Should(And(
		ContainSubstring("sh.helm.release.v1.api.v2: its record is damaged"),
		ContainSubstring("sh.helm.release.v1.large.v1: its record inflates to more than 16 MiB"),
		Not(ContainSubstring("HelmReleaseRecord")),
	))
	s.requestSnapshot("sweep")
	s.Expect(s.files()).To(Equal(before))
	s.driftCheck("")
	s.Eventually(s.driftStatus).Should(HaveField("Result", Not(BeNil())))
	s.Expect(describeDrift(s.driftStatus().Result)).
		To(ConsistOf("Unverified HelmRelease api", "Unverified HelmRelease large"))

	s.setRevision("api", 3, helm.Deployed)
	s.awaitFile(s.releaseFile("api"), "revision: 3\n")
	s.Expect(s.files()[s.recordFile("api")]).NotTo(Equal(before[s.recordFile("api")]))
	s.deleteRevisions("large", 1)
	s.Eventually(skipped).ShouldNot(ContainSubstring("HelmRelease"))
	s.expectNoPlaintext()
}

func TestReleasesWithoutEncryptionLackTheirValues(t *testing.T) {
	s := newScenario(t)
	s.push(map[string]string{"live/kustomization.yaml": "namespace: " + s.ns + "\nresources: []\n"})
	s.setRevision("api", 1, helm.Deployed)
	s.setRevision("other", 1, helm.Deployed)
	s.mirror("", "{resources: [helmreleases], apiGroups: [backflow.dev], objectSelector: {matchLabels: {name: api}}}")
	s.Expect(s.awaitCondition("GitTarget", "live", "EncryptionConfigured=True/ValuesLeftOut")).
		To(ContainSubstring("values and records are left out"))
	s.Expect(s.files()).To(Equal(map[string]string{
		"live/kustomization.yaml": "namespace: " + s.ns + "\nresources: []\n",
		s.plainReleaseFile("api"): s.expand(`apiVersion: backflow.dev/v1alpha1
kind: HelmRelease
metadata:
  name: api
  namespace: $ns
spec:
  chart: api
  revision: 1
  status: deployed
  version: "1.1.0"
`),
	}))
	s.driftCheck("")
	s.checkNow("True/NoDrift")

	s.target("live", encryptedTo(s.ageKey()))
	s.awaitFile(s.plainReleaseFile("api"), "password: ENC[")
	s.awaitFile(s.recordFile("api"), "record: ENC[")
	s.checkNow("True/NoDrift")

	// This is what helm uninstall --keep-history leaves.
	s.setRevision("api", 1, helm.Uninstalling)
	s.setRevision("api", 1, helm.Uninstalled)
	s.awaitGone(s.plainReleaseFile("api"))
	s.awaitGone(s.recordFile("api"))
	s.expectNoPlaintext()

	s.target("applied", "appliedBy: Flux")
	s.rule("applied", releasesRule)
	s.awaitMessage("WatchRule", "applied", "ResourcesResolved=False", ContainSubstring("a target of their own"))
}

func TestARestartWritesOnlyTheReleasesThatChanged(t *testing.T) {
	s := newSoloScenario(t)
	for _, name := range []string{"same", "upgraded", "uninstalled", "kept", "pending"} {
		s.setRevision(name, 1, helm.Superseded)
		s.setRevision(name, 2, helm.Deployed)
	}
	s.mirror(encryptedTo(s.ageKey()), releasesRule)
	world.soloHub.Kill()

	s.deleteRevisions("same", 1)
	s.setRevision("upgraded", 3, helm.Deployed)
	s.deleteRevisions("uninstalled", 1, 2)
	s.setRevision("kept", 2, helm.Uninstalled)
	s.deleteRevisions("pending", 1)
	s.setRevision("pending", 3, helm.PendingUpgrade)
	s.setRevision("pending", 2, helm.Superseded)
	before := s.git("rev-parse", "main")
	s.restartHub()
	s.Expect(strings.Split(s.git("diff", "--name-status", "--no-renames", before, "main"), "\n")).To(ConsistOf(
		"M\t"+s.releaseFile("upgraded"), "M\t"+s.recordFile("upgraded"),
		"D\t"+s.releaseFile("uninstalled"), "D\t"+s.recordFile("uninstalled"),
		"D\t"+s.releaseFile("kept"), "D\t"+s.recordFile("kept"),
	))

	s.setRevision("pending", 3, helm.Deployed)
	s.awaitFile(s.releaseFile("pending"), "revision: 3\n")
}

func TestMirrorTakesHelmReleases(t *testing.T) {
	u := newMirrorUser(t)
	u.setRevision("api", 1, helm.Deployed)
	u.set("a", "one")
	args := []string{"--repo", u.local.Dir, "-n", "$ns", "--helm-releases"}
	u.Expect(u.succeeds(args...)).To(ContainSubstring("Left out the values and records of Helm releases"))
	release := u.ns + "/backflow.dev/helmreleases/api.yaml"
	u.Expect(u.localGit("show", "HEAD:"+release)).
		To(And(ContainSubstring("chart: api"), Not(ContainSubstring("values"))))

	sealed := append(args, "--age-recipient", u.ageKey().Recipient().String())
	u.Expect(u.succeeds(sealed...)).NotTo(ContainSubstring("Left out"))
	u.Expect(u.localGit("show", "HEAD:"+release)).To(ContainSubstring("password: ENC["))
	u.Expect(u.localGit("ls-files")).To(And(
		ContainSubstring("configmaps/a.yaml"), ContainSubstring("helmreleaserecords/api.sops.yaml"),
		Not(ContainSubstring("sh.helm.release"))))
	head := u.localGit("rev-parse", "HEAD")
	u.succeeds(sealed...)
	u.Expect(u.localGit("rev-parse", "HEAD")).To(Equal(head))
}

func TestReleasesNeedTheRightToReadSecrets(t *testing.T) {
	s := newScenario(t)
	s.setRevision("api", 1, helm.Deployed)
	s.push(map[string]string{s.plainReleaseFile("unseen"): manifest.Encode(
		s.revisionOf("unseen", 1, helm.Deployed).DocumentWithoutValues())})
	// With this many namespaces the hub tries one stream across the cluster, which the credential does not allow.
	names := []string{s.ns}
	for i := range 3 {
		other := s.revisionOf("api", 1, helm.Deployed)
		other.Namespace = fmt.Sprintf("%s-%d", s.ns, i)
		names = append(names, other.Namespace)
		s.namespace(s.source, other.Namespace, "")
		s.grant(other.Namespace, "secrets", reader)
		s.setHelmSecret(other.Secret(t))
	}
	s.cluster(s.readerKubeconfig(), "allowSourceNamespaceOverride: true")
	s.target("live", "clusterProviderRef: {name: $ns}, prune: {mode: Always}, "+
		"allowedSourceNamespaces: {names: ["+strings.Join(names, ",")+"]}")
	s.rule("live", `{resources: [helmreleases.backflow.dev], sourceNamespace: "*"}`)

	s.Expect(s.awaitStalled("WatchRule", "live", "StreamsRunning=False/WatchNotPermitted")).
		To(ContainSubstring("list and watch v1/secrets, which helmreleases.backflow.dev is derived from"))
	s.Eventually(s.files).Should(And(HaveLen(4), HaveKey(s.plainReleaseFile("unseen"))))
	s.grant(s.ns, "secrets", reader)
	s.awaitFile(s.plainReleaseFile("api"), "revision: 1\n")
}
