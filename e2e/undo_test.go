package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/view"
)

// commitOf makes a change, and returns the commit that records it.
func (s *scenario) commitOf(change func()) string {
	s.t.Helper()
	before := s.git("rev-parse", "main")
	change()
	s.Eventually(func() string { return s.git("rev-parse", "main") }).ShouldNot(Equal(before))
	return s.git("rev-parse", "main")
}

// editAs runs kubectl on the source, and returns the commit that records it.
func (s *scenario) editAs(user string, args ...string) string {
	s.t.Helper()
	return s.commitOf(func() { s.kubectl(s.source, user, args...) })
}

// dataOf returns a ConfigMap's data, or nil if there is no such ConfigMap.
func (s *scenario) dataOf(name string) map[string]string {
	s.t.Helper()
	configMap := &corev1.ConfigMap{ObjectMeta: s.meta(name)}
	s.exists(s.source, configMap)
	return configMap.Data
}

func TestAnUndoKeepsLaterChanges(t *testing.T) {
	s := newScenario(t)
	s.apply(s.source, earlierState)
	s.mirror("", "{resources: [deployments]}")
	o := operator{s, s.source, nil, ""}
	bad := s.editAs(fleet.Alice, "patch", "deployment/api", "-p", `{"spec": {"minReadySeconds": 5, "template": {"spec":
		{"containers": [{"name": "api", "image": "api:latest", "env": [{"name": "BAD", "value": "1"}]}]}}}}`)
	s.editAs(fleet.Bob, "patch", "deployment/api", "-p", `{"spec": {"minReadySeconds": 9, "template": {"spec":
		{"containers": [{"name": "proxy", "image": "proxy:1"}, {"name": "api", "env": [{"name": "LATER"}]}]}}}}`)
	api := &appsv1.Deployment{ObjectMeta: s.meta("api")}

	stdout, stderr := o.outputs(1, "undo --dry-run -o json "+bad)
	var plan view.Undo
	s.Expect(json.Unmarshal([]byte(stdout), &plan)).To(Succeed())
	s.Expect(plan.Commits).To(ConsistOf(HaveField("Commit", bad)))
	s.Expect(plan.NotUndone).To(ConsistOf(HaveField("Fields", ConsistOf("spec.minReadySeconds"))))
	s.Expect(plan.Steps).To(ConsistOf(HaveField("Diff", ContainSubstring("+        image: api:1\n"))))
	s.Expect(stderr).To(ContainSubstring("(spec.minReadySeconds): changed again since; --overwrite"))
	s.Expect(o.expect(1, "undo "+bad)).To(ContainSubstring("answer y, or pass --yes"))
	s.Expect(s.exists(s.source, api)).To(BeTrue())
	s.Expect(api.Spec.Template.Spec.Containers).To(ContainElement(HaveField("Image", "api:latest")))

	o.input = "y\n"
	undone := s.commitOf(func() {
		s.Expect(o.expect(1, "undo --reason=broken "+bad)).To(ContainSubstring("Undid 1 of 1."))
	})
	s.Expect(s.git("log", "-1", undone)).To(ContainSubstring("Reason for the restore: broken"))
	api = &appsv1.Deployment{ObjectMeta: s.meta("api")}
	s.Expect(s.exists(s.source, api)).To(BeTrue())
	s.Expect(api.Spec.MinReadySeconds).To(BeEquivalentTo(9))
	s.Expect(api.Spec.Template.Spec.Containers).To(HaveExactElements(
		HaveField("Name", "proxy"),
		And(HaveField("Image", "api:1"),
			HaveField("Env", ConsistOf(HaveField("Name", "LATER"), HaveField("Name", "KEPT")))),
	))
	s.expectNoRestoreOwner(api)

	s.Expect(o.expect(0, "undo --overwrite "+bad)).To(ContainSubstring("-  minReadySeconds: 9\n"))
	s.Expect(o.expect(0, "undo "+bad)).To(ContainSubstring("There is nothing to do."))
}

func TestAnUndoOfCreationsAndDeletes(t *testing.T) {
	s := newScenario(t)
	s.set("old", "one")
	s.setSecret("db", "")
	key := s.ageKey()
	s.mirror(encryptedTo(key), "{resources: [configmaps, secrets, persistentvolumeclaims]}")
	o := operator{s, s.source, key, "y\n"}
	first := s.git("rev-list", "--max-parents=0", "main")
	s.Expect(o.expect(1, "undo --overwrite --allow-data-loss "+first)).To(ContainSubstring("first snapshot"))

	created := s.commitOf(func() { s.set("new", "one") })
	edited := s.commitOf(func() { s.set("new", "two") })
	s.Expect(o.expect(1, "undo "+created)).To(ContainSubstring("(data.value): it has been edited since"))
	s.commitOf(func() { o.expect(0, "undo "+edited) })
	s.commitOf(func() { s.Expect(o.expect(0, "undo "+created)).To(ContainSubstring("delete  ConfigMap")) })
	s.Expect(s.dataOf("new")).To(BeNil())
	s.Expect(o.expect(0, "undo "+created)).To(ContainSubstring("nothing to do"))

	deleted := s.commitOf(func() { s.unset("old") })
	s.commitOf(func() { o.expect(0, "undo "+deleted) })
	s.Expect(s.dataOf("old")).To(HaveKeyWithValue("value", "one"))
	s.commitOf(func() { s.set("old", "another") })
	s.Expect(o.expect(1, "undo "+deleted)).To(ContainSubstring("it exists again"))
	s.Expect(s.dataOf("old")).To(HaveKeyWithValue("value", "another"))

	rotated := s.commitOf(func() { s.setSecret("db", "-rotated") })
	s.editAs(fleet.Bob, "patch", "secret/db", "-p", `{"stringData": {"user": "`+plaintext+`"}}`)
	s.Expect(operator{s, s.source, nil, "y\n"}.expect(1, "undo "+rotated)).To(ContainSubstring("SOPS_AGE_KEY"))
	s.commitOf(func() { s.Expect(o.expect(0, "undo "+rotated)).NotTo(MatchRegexp("aHVudGVy|hunter2")) })
	db := &corev1.Secret{ObjectMeta: s.meta("db")}
	s.Expect(s.exists(s.source, db)).To(BeTrue())
	s.Expect(db.Data).To(Equal(map[string][]byte{"password": []byte(plaintext), "user": []byte(plaintext)}))

	claimed := s.commitOf(func() { s.apply(s.source, volumeClaim("data", "ReadWriteOnce")) })
	s.Expect(o.expect(1, "undo "+claimed)).To(ContainSubstring("--allow-data-loss"))
	s.Expect(s.exists(s.source, &corev1.PersistentVolumeClaim{ObjectMeta: s.meta("data")})).To(BeTrue())
}

// Each run of backflow mirror makes a snapshot, which does not say whether an object is new or only new to Git.
func TestAnUndoDeletesNothingThatWasOnlyNewToGit(t *testing.T) {
	p := newPersonClone(t)
	p.withContext(p.source)
	snapshot := func(resources string) string {
		p.prints("mirror", "--repo", p.repo.URL, "--path=live", "-n", p.ns, "--resources", resources)
		return p.git("rev-parse", "main")
	}
	undo := func(commit string) (string, error) {
		return p.paste(fmt.Sprintf("backflow undo %s --overwrite --repo %s --path live", commit, p.repo.URL))
	}
	p.set("old", "one")
	account := &corev1.ServiceAccount{ObjectMeta: p.meta("unmirrored")}
	p.upsert(p.source, account)
	p.passSecond()
	snapshot("cm")
	p.set("new", "one")
	created, widened := snapshot("cm"), snapshot("cm,sa")

	output, err := undo(widened)
	p.Expect(err).To(HaveOccurred())
	p.Expect(output).To(ContainSubstring("that the cluster already had"))
	p.Expect(p.exists(p.source, account)).To(BeTrue())

	p.withContext(p.hub)
	output, err = undo(created)
	p.Expect(err).To(HaveOccurred())
	p.Expect(output).To(ContainSubstring("name the destination with --context"))

	p.withContext(p.source)
	output, err = undo(created)
	p.Expect(err).NotTo(HaveOccurred(), output)
	p.Expect(p.dataOf("new")).To(BeNil())
	p.Expect(p.dataOf("old")).NotTo(BeNil())
}
