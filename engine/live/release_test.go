package live

import (
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

// secretsOf takes revisions such as "1:superseded 2:deployed". One that ends in "+" was added by a restore.
func secretsOf(t *testing.T, base helmtest.Release, revisions string) (secrets []manifest.Map) {
	for word := range strings.FieldsSeq(revisions) {
		word, restored := strings.CutSuffix(word, "+")
		number, status, _ := strings.Cut(word, ":")
		base.Revision, _ = strconv.Atoi(number)
		base.Status = helm.Status(status)
		secret := &unstructured.Unstructured{Object: base.Secret(t)}
		if restored {
			secret.SetAnnotations(map[string]string{RestoredAnnotation: "1"})
		}
		secrets = append(secrets, secret.Object)
	}
	return secrets
}

func installedFrom(secrets []manifest.Map) *InstalledRelease {
	var items []*unstructured.Unstructured
	for _, secret := range secrets {
		items = append(items, &unstructured.Unstructured{Object: secret})
	}
	return groupRevisions(items)[helm.ReleaseID("shop", "api")]
}

func releaseFrom(documents ...manifest.Map) *Release {
	var all []*objects.Object
	for _, doc := range documents {
		all = append(all, objects.FromContent(doc))
	}
	return readReleases(all, "")[helm.ReleaseID("shop", "api")]
}

func TestTheVerdictOnARelease(t *testing.T) {
	inGit := helmtest.Release{Values: manifest.Map{"password": "hunter2"}, Manifest: "a"}
	changed := func(change func(*helmtest.Release)) helmtest.Release {
		r := inGit
		change(&r)
		return r
	}
	otherValues := changed(func(r *helmtest.Release) { r.Values = manifest.Map{"password": "hunter3"} })
	for name, c := range map[string]struct {
		inCluster helmtest.Release
		revisions string
		noRecord  bool
		want      compare.State
		fields    string
	}{
		"another number":     {inCluster: inGit, revisions: "1:superseded 7:deployed", want: compare.Unchanged},
		"no revision":        {want: compare.Missing},
		"a history was kept": {inCluster: inGit, revisions: "1:uninstalled", want: compare.Missing},
		"other values": {
			inCluster: otherValues, revisions: "1:deployed", want: compare.Changed, fields: "values.password",
		},
		"values that Git never had": {
			inCluster: otherValues, revisions: "1:deployed", noRecord: true, want: compare.Unchanged,
		},
		"another manifest": {
			inCluster: changed(func(r *helmtest.Release) { r.Manifest = "b" }), revisions: "1:deployed",
			want: compare.Changed, fields: "rendered",
		},
		"another chart": {
			inCluster: changed(func(r *helmtest.Release) { r.Version = "2.0.0" }), revisions: "1:deployed",
			noRecord: true, want: compare.Changed, fields: "spec.version",
		},
		"an upgrade has begun": {
			inCluster: inGit, revisions: "1:deployed 2:pending-upgrade", want: compare.Changed, fields: "spec.status",
		},
		"two are deployed": {
			inCluster: inGit, revisions: "1:deployed 2:deployed", want: compare.Changed,
			fields: "spec.deployedRevisions",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			r := releaseFrom(inGit.Document(t), inGit.RecordDocument(t))
			if c.noRecord {
				r = releaseFrom(inGit.DocumentWithoutValues())
			}
			r.Installed = installedFrom(secretsOf(t, c.inCluster, c.revisions))
			d, err := r.compare()
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(d.State).To(Equal(c.want))
			g.Expect(strings.Join(d.Fields(), " ")).To(Equal(c.fields))
			ours, theirs := d.Sides(false)
			g.Expect(ours + theirs).NotTo(Or(ContainSubstring("hunter"), ContainSubstring("sha256")))
		})
	}
}

func TestAReleaseThatCannotBeRead(t *testing.T) {
	g := NewWithT(t)
	first, second := helmtest.Release{}, helmtest.Release{Spec: helm.Spec{Version: "2.0.0"}}
	g.Expect(releaseFrom(second.Document(t), first.RecordDocument(t)).err).To(MatchError(errRecordDisagrees))
	g.Expect(releaseFrom(secretsOf(t, first, "1:pending-install")...).err).To(MatchError(errOnlyPending))

	edited := first.Document(t)
	edited[helm.ValuesField] = manifest.Map{"replicas": int64(2)}
	stale := releaseFrom(edited, first.RecordDocument(t))
	stale.Installed = installedFrom(secretsOf(t, first, "1:deployed"))
	g.Expect(stale.compare()).To(And(HaveField("State", compare.Unverified), HaveField("Cause", editedValues)))

	// Secrets from before do not count, even if they are damaged.
	r := releaseFrom(first.DamagedSecret(t, []byte("hunter2")), second.Document(t), second.RecordDocument(t))
	g.Expect(r.err).NotTo(HaveOccurred())
	g.Expect(helm.SpecOf(r.Record).Version).To(Equal("2.0.0"))

	r.Installed = installedFrom([]manifest.Map{first.DamagedSecret(t, []byte("hunter2"))})
	_, err := r.compare()
	g.Expect(err).To(MatchError(HavePrefix("the cluster's Secret sh.helm.release.v1.api.v1: its record is damaged")))
}

func TestWhenPlainSecretsNeedANewRevision(t *testing.T) {
	for _, c := range []struct {
		inFolder, inCluster string
		want                bool
	}{
		{"1:superseded 2:deployed", "", false},
		{"1:superseded 2:deployed", "1:deployed", false},
		{"1:deployed 2:pending-upgrade", "1:deployed 2:pending-upgrade", false},
		{"1:deployed 2:pending-upgrade", "", true},
		{"1:deployed", "1:superseded 2:deployed", true},
		{"1:deployed", "1:deployed 2:failed", true},
		{"11:superseded 12:deployed", "1:deployed", true},
		{"11:superseded 12:deployed", "1:superseded 12:deployed+", true},
		{"1:deployed 2:deployed", "", true},
	} {
		r := releaseFrom(secretsOf(t, helmtest.Release{}, c.inFolder)...)
		isSelected := map[*objects.Object]bool{}
		for _, o := range r.files {
			isSelected[o] = true
		}
		got := r.needsNewRevision(installedFrom(secretsOf(t, helmtest.Release{}, c.inCluster)), isSelected)
		NewWithT(t).Expect(got).To(Equal(c.want), "%q into %q", c.inFolder, c.inCluster)
	}
}
