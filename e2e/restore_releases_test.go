package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
	"github.com/backflow-hub/backflow/internal/view"
)

// revision returns a revision of a release that renders one ConfigMap of its own name, with the chart's version.
func (s *scenario) revision(name string, number int, status helm.Status) helmtest.Release {
	version := fmt.Sprintf("1.%d.0", number)
	return helmtest.Release{
		Namespace: s.ns, Name: name, Spec: helm.Spec{Version: version, Revision: number, Status: status},
		Values:   manifest.Map{"password": plaintext + version},
		Manifest: "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: {chart: " + version + "}}",
	}
}

// renderedBy returns a revision's objects as Helm sends them.
func (s *scenario) renderedBy(r helmtest.Release) []manifest.Map {
	s.t.Helper()
	all, err := helm.Objects(r.Manifest)
	s.Expect(err).NotTo(HaveOccurred())
	for _, obj := range all {
		helm.SetOwner(obj, helm.ReleaseID(r.Namespace, r.Name))
		if id, _ := manifest.Identify(obj); !manifest.IsBuiltInClusterScoped(id) {
			(&unstructured.Unstructured{Object: obj}).SetNamespace(r.Namespace)
		}
	}
	return all
}

// documentsOf returns what a mirror of releases writes for a revision, without the encryption.
func (s *scenario) documentsOf(r helmtest.Release) []manifest.Map {
	return append(s.renderedBy(r), r.Document(s.t), r.RecordDocument(s.t))
}

func joinDocuments(documents []manifest.Map) string {
	var texts []string
	for _, doc := range documents {
		texts = append(texts, manifest.Encode(doc))
	}
	return strings.Join(texts, "---\n")
}

// pushDocuments replaces all that the folder live has, and returns the commit.
func (s *scenario) pushDocuments(documents ...manifest.Map) string {
	s.t.Helper()
	s.push(map[string]string{"live/all.yaml": joinDocuments(documents)})
	return s.git("rev-parse", "main")
}

// installRevisions stores each revision in the source, and applies the objects of the last.
func (s *scenario) installRevisions(revisions ...helmtest.Release) {
	s.t.Helper()
	for _, r := range revisions {
		s.upsert(s.source, &unstructured.Unstructured{Object: r.Secret(s.t)})
	}
	s.applyAs(helm.FieldManager, joinDocuments(s.renderedBy(revisions[len(revisions)-1])))
}

// revisionsIn returns a line such as "api 2 deployed 1.2.0" for each of Helm's Secrets in a namespace of the source.
func (s *scenario) revisionsIn(namespace string) (lines []string) {
	s.t.Helper()
	secrets := &unstructured.UnstructuredList{Object: manifest.Map{"apiVersion": "v1", "kind": "SecretList"}}
	s.Expect(s.source.List(s.ctx, secrets, client.InNamespace(namespace), client.HasLabels{"owner"})).To(Succeed())
	for _, item := range secrets.Items {
		s.expectNoRestoreOwner(&item)
		record, err := helm.ReadSecret(item.Object).Decode()
		s.Expect(err).NotTo(HaveOccurred())
		s.Expect(record.Namespace).To(Equal(namespace))
		spec := helm.SpecOf(record)
		lines = append(lines, fmt.Sprintf("%s %d %s %s", record.Name, spec.Revision, spec.Status, spec.Version))
	}
	return lines
}

// awaitNoDifference waits until a mirror has written all that the cluster has.
func (o operator) awaitNoDifference() {
	o.t.Helper()
	o.Eventually(func() error {
		cmd := exec.CommandContext(o.ctx, world.binary,
			"diff", "--repo", o.repo.URL, "--path", "live", "--kubeconfig", o.cluster.KubeconfigPath)
		cmd.Env = append(os.Environ(), "BACKFLOW_GIT_TOKEN="+world.Git.Password, "SOPS_AGE_KEY="+o.key.String())
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}).Should(Succeed())
}

func TestHelmsPlainSecretsLeaveOneRevisionDeployed(t *testing.T) {
	s := newScenario(t)
	o := operator{s, s.source, nil, ""}
	first, second := s.revision("api", 1, helm.Superseded), s.revision("api", 2, helm.Deployed)
	s.pushDocuments(append(s.renderedBy(second), first.Secret(t), second.Secret(t))...)

	// An empty cluster gets the whole history.
	o.expect(0, "restore --yes")
	s.Expect(s.revisionsIn(s.ns)).To(ConsistOf("api 1 superseded 1.1.0", "api 2 deployed 1.2.0"))

	s.installRevisions(s.revision("api", 2, helm.Superseded), s.revision("api", 3, helm.Deployed))
	s.Expect(o.expect(0, "restore --yes")).To(And(
		ContainSubstring("chart api 1.3.0 → 1.2.0, as revision 4"), Not(ContainSubstring(plaintext))))
	s.Expect(s.revisionsIn(s.ns)).To(ConsistOf(
		"api 1 superseded 1.1.0", "api 2 superseded 1.2.0", "api 3 superseded 1.3.0", "api 4 deployed 1.2.0"))
	o.expect(0, "diff")
	s.Expect(o.expect(0, "restore -n $ns --prune")).To(ContainSubstring("nothing to do"))

	o.expect(0, "restore --yes --namespace-map $ns=$ns-copy")
	s.Expect(s.revisionsIn(s.ns + "-copy")).To(ConsistOf("api 2 deployed 1.2.0"))
}

func TestAReleaseThatCannotBeRestoredCostsOnlyItself(t *testing.T) {
	s := newScenario(t)
	o := operator{s, s.source, nil, ""}
	sound, busy := s.revision("sound", 1, helm.Deployed), s.revision("busy", 1, helm.Deployed)
	damaged, bare := s.revision("damaged", 1, helm.Deployed), s.revision("bare", 1, helm.Deployed)
	documents := s.documentsOf(damaged)
	documents[len(documents)-1][helm.RecordField] = "bm90IGEgcmVjb3Jk"
	documents = append(append(documents, s.documentsOf(sound)...), s.documentsOf(busy)...)
	documents = append(append(documents, s.renderedBy(bare)...), bare.DocumentWithoutValues())
	hook := s.objectsOf(`{apiVersion: batch/v1, kind: Job,
  metadata: {name: migrate, namespace: $ns, annotations: {helm.sh/hook: pre-upgrade}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`)[0]
	s.pushDocuments(append(documents, hook.Object)...)
	s.installRevisions(busy, s.revision("busy", 2, helm.PendingUpgrade))

	s.Expect(o.expect(1, "restore --yes")).To(And(
		MatchRegexp(`HelmRelease \S+/damaged: .*its record is damaged`),
		MatchRegexp(`HelmRelease \S+/bare: the folder has no record`),
		MatchRegexp(`HelmRelease \S+/busy: revision 2 .* is pending-upgrade`),
		MatchRegexp(`ConfigMap \S+/busy: revision 2 .* is pending-upgrade`),
		MatchRegexp(`Job \S+/migrate: it is a Helm hook`),
		Not(ContainSubstring(plaintext)),
	))
	s.Expect(s.revisionsIn(s.ns)).
		To(ConsistOf("sound 1 deployed 1.1.0", "busy 1 deployed 1.1.0", "busy 2 pending-upgrade 1.2.0"))
	s.Expect(s.surviving("sound", "damaged", "bare")).To(HaveLen(3))
	s.Expect(s.exists(s.source, &batchv1.Job{ObjectMeta: s.meta("migrate")})).To(BeFalse())
	s.Expect(o.expect(1, "restore --yes helmrelease.backflow.dev/bare")).To(ContainSubstring("has no record"))

	o.expect(0, "restore --yes --force helmrelease.backflow.dev/busy")
	s.Expect(s.revisionsIn(s.ns)).
		To(ContainElements("busy 1 superseded 1.1.0", "busy 2 failed 1.2.0", "busy 3 deployed 1.1.0"))
}

func TestPruneDeletesAReleaseThatGitOnceHad(t *testing.T) {
	s := newScenario(t)
	o := operator{s, s.source, nil, ""}
	other := s.objectsOf("{apiVersion: v1, kind: ConfigMap, metadata: {name: other, namespace: $ns}}")[0].Object
	before := s.pushDocuments(other)
	api := s.revision("api", 2, helm.Deployed)
	s.pushDocuments(append(s.documentsOf(api), other)...)
	s.installRevisions(s.revision("api", 1, helm.Superseded), api)
	s.upsert(s.source, &unstructured.Unstructured{Object: s.revision("unknown", 1, helm.Deployed).Secret(t)})

	s.Expect(o.expect(0, "restore --yes --at "+before)).To(ContainSubstring("3 extra object(s) stay"))
	s.Expect(o.expect(1, "restore --yes -n $ns --prune --at "+before)).To(And(
		MatchRegexp(`HelmRelease \S+/unknown: it was never mirrored`), ContainSubstring("2 revision(s) are deleted")))
	s.Expect(s.revisionsIn(s.ns)).To(ConsistOf("unknown 1 deployed 1.1.0"))
	s.Expect(s.surviving("api", "other")).To(ConsistOf("other"))
}

func TestACopyOfAReleaseTakesNothingFromTheOriginal(t *testing.T) {
	s := newScenario(t)
	o := operator{s, s.source, nil, ""}
	api := s.revision("api", 1, helm.Deployed)
	api.Manifest += s.expand(`
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: $ns},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $ns},
 subjects: [{kind: ServiceAccount, name: api, namespace: $ns}]}`)
	s.pushDocuments(s.documentsOf(api)...)
	s.installRevisions(api)
	binding := &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: s.ns}}
	expectBindingOf := func(cluster *fleet.Cluster, namespace string) {
		t.Helper()
		s.Expect(s.exists(cluster, binding)).To(BeTrue())
		s.Expect(binding.Annotations).To(HaveKeyWithValue("meta.helm.sh/release-namespace", namespace))
		s.Expect(binding.Subjects).To(ConsistOf(HaveField("Namespace", namespace)))
	}

	const restore = "restore --yes --namespace-map $ns=$ns-copy"
	s.Expect(o.expect(0, restore)).To(ContainSubstring("its record leaves out ClusterRoleBinding " + s.ns))
	expectBindingOf(s.source, s.ns)

	// Where there is no original, the binding goes with the release.
	o.cluster = world.west
	s.Expect(o.expect(0, restore)).NotTo(ContainSubstring("leaves out"))
	expectBindingOf(world.west, s.ns+"-copy")
	s.Expect(o.expect(0, restore)).To(ContainSubstring("nothing to do"))
}

const renderedByHelm = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, annotations: null}
spec:
  replicas: 1
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: api, image: "registry.example.com/api:1", resources: {limits: {cpu: 0.5}}}]}
---
{apiVersion: v1, kind: Service, metadata: {name: api}, spec: {type: NodePort, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {user: app, password: ` + plaintext + `}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: api}, data: {a: "1"}}
`

func TestDiffMarksWhatWasChangedByHand(t *testing.T) {
	s := newScenario(t)
	api := s.revision("api", 1, helm.Deployed)
	api.Manifest = renderedByHelm
	api.Values = manifest.Map{
		"null": nil, "empty": "", "none": manifest.Map{}, "list": []any{1.5, true, nil, "1", "2026-01-01T00:00:00Z"},
		"large": 1e12, "script": "echo ${HOME}\n", "no": []any{},
	}
	s.installRevisions(api)
	key := s.ageKey()
	s.mirror(encryptedTo(key), "{resources: [helmreleases.backflow.dev, deployments, configmaps, secrets]}")
	o := operator{s, s.source, key, ""}
	workload := &appsv1.Deployment{ObjectMeta: s.meta("api")}
	scale := &autoscalingv1.Scale{ObjectMeta: s.meta("api"), Spec: autoscalingv1.ScaleSpec{Replicas: 4}}
	s.Expect(s.source.SubResource("scale").
		Update(s.ctx, workload, client.WithSubResourceBody(scale), client.FieldOwner("keda"))).To(Succeed())
	s.patch(client.WithFieldOwner(s.source, "some-operator"), workload, "metadata: {labels: {seen: 'yes'}}")
	o.awaitNoDifference()
	s.Expect(o.expect(0, "diff")).To(Equal("0 changed, 0 missing, 0 extra, 4 unchanged.\n"))

	s.kubectl(s.source, fleet.Bob, "set", "image", "deployment/api", "api=registry.example.com/api:2")
	s.kubectl(s.source, fleet.Bob, "label", "service/api", "added=yes")
	s.patch(client.WithFieldOwner(s.source, "bob"), &corev1.Secret{ObjectMeta: s.meta("db")},
		"stringData: {password: "+plaintext+"-new}")
	s.unset("api")
	o.awaitNoDifference()

	// Git equals the cluster, so there is no difference.
	s.Expect(o.expect(0, "diff")).To(And(
		MatchRegexp(`Deployment \S+/api \(release api, revision 1\): spec.template.spec.containers\[0\].image, `+
			`by kubectl-set\n`),
		MatchRegexp(`Service \S+/api .*: metadata.labels.added, by kubectl-label\n`),
		MatchRegexp(`Secret \S+/db .*: data.password, by bob\n`),
		MatchRegexp(`ConfigMap \S+/api .*: deleted\n`),
		Not(ContainSubstring(plaintext)),
	))
	var diff view.Diff
	stdout, _ := operator{s, s.source, nil, ""}.outputs(0, "diff deploy/api -o json")
	s.Expect(json.Unmarshal([]byte(stdout), &diff)).To(Succeed())
	s.Expect(diff.ChangedByHand).To(ConsistOf(And(HaveField("Name", "api"), HaveField("Release.Name", "api"))))

	// A record that its key no longer opens keeps nothing else from being compared.
	const record = "live/$ns/backflow.dev/helmreleaserecords/api.sops.yaml"
	s.push(map[string]string{record: strings.Replace(s.files()[s.expand(record)], ",data:", ",data:AAAA", 1)})
	s.Expect(o.expect(2, "diff")).To(And(
		MatchRegexp(`HelmRelease \S+/api: \S+/helmreleaserecords/`), ContainSubstring("2 unchanged")))
}

func TestMapRewritesWhatAReleaseRendered(t *testing.T) {
	s := newScenario(t)
	o := operator{s, s.source, nil, ""}
	api := s.revision("api", 1, helm.Deployed)
	api.Manifest = renderedByHelm
	documents := s.documentsOf(api)
	// Somebody had added these fields by hand.
	documents[2]["stringData"].(manifest.Map)["token"] = "added"
	documents[0]["spec"].(manifest.Map)["minReadySeconds"] = int64(5)
	s.pushDocuments(documents...)

	const mapped = " --map registry:registry.example.com=mirror.example.com"
	s.Expect(o.expect(0, "restore --yes --field-manager kubectl"+mapped)).
		To(ContainSubstring("its values are not rewritten"))
	s.Expect(o.expect(0, "diff"+mapped)).NotTo(ContainSubstring("by hand"))
	s.Expect(o.expect(1, "diff --name-only")).To(MatchRegexp(`Deployment \S+/api\nHelmRelease \S+/api\n`))

	// The next apply by Helm 4 keeps the fields that it never rendered.
	s.applyAs(helm.FieldManager, joinDocuments(s.renderedBy(api)))
	workload := &appsv1.Deployment{ObjectMeta: s.meta("api")}
	s.Expect(s.exists(s.source, workload)).To(BeTrue())
	s.Expect(workload.Spec.MinReadySeconds).To(BeEquivalentTo(5))
	s.Expect(workload.Spec.Template.Spec.Containers[0].Image).To(Equal("registry.example.com/api:1"))
	db := &corev1.Secret{ObjectMeta: s.meta("db")}
	s.Expect(s.exists(s.source, db)).To(BeTrue())
	s.Expect(db.Data).To(And(HaveLen(3), HaveKeyWithValue("token", []byte("added"))))
}
