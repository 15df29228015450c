package restore

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

// installedWith takes the status of each revision, from the first on. One that ends in "+" was added by a restore.
func installedWith(t *testing.T, statuses string) *live.InstalledRelease {
	installed := &live.InstalledRelease{}
	for i, word := range strings.Fields(statuses) {
		status, restored := strings.CutSuffix(word, "+")
		r := helmtest.Release{Spec: helm.Spec{Revision: i + 1, Status: helm.Status(status)}}
		revision := live.InstalledRevision{Secret: helm.ReadSecret(r.Secret(t)), Restored: restored}
		installed.Revisions, installed.Record = append(installed.Revisions, revision), r.Record()
	}
	if installed.Record == nil {
		return nil
	}
	return installed
}

func TestWhichRevisionARestoreAdds(t *testing.T) {
	for _, c := range []struct {
		inGit           helm.Spec
		inCluster, want string
	}{
		{helm.Spec{Revision: 4}, "", "add 4"},
		{helm.Spec{Revision: 1}, "superseded deployed", "add 3, v2 superseded"},
		{helm.Spec{Revision: 9}, "deployed", "add 9, v1 superseded"},
		{helm.Spec{}, "deployed deployed failed", "add 4, v1 superseded, v2 superseded"},
		{helm.Spec{}, "uninstalled", "add 2"},
		{helm.Spec{}, "deployed pending-upgrade", "add 3, v1 superseded, v2 failed"},
		{helm.Spec{Status: helm.Failed}, "deployed", "add 2"},
		{helm.Spec{}, strings.Repeat("superseded ", 12) + "deployed", "add 14, v13 superseded"},
		{
			helm.Spec{}, "superseded " + strings.Repeat("superseded+ ", 9) + "deployed+",
			"add 12, v11 superseded, delete 2",
		},
	} {
		write := planRevision(helmtest.Release{Spec: c.inGit}.Record(), installedWith(t, c.inCluster), time.Time{})
		got := fmt.Sprint("add ", write.added.Version)
		for _, marked := range write.marked {
			got += fmt.Sprintf(", %s %s", strings.TrimPrefix(marked.name, "sh.helm.release.v1.api."), marked.status)
		}
		for _, deleted := range write.deleted {
			got += fmt.Sprint(", delete ", deleted.Number)
		}
		NewWithT(t).Expect(got).To(Equal(c.want), c.inCluster)
	}
}

func TestANewRevisionKeepsTheClustersApplyMethod(t *testing.T) {
	g := NewWithT(t)
	record := helmtest.Release{Spec: helm.Spec{RollbackTo: 1, Revision: 3}}.Record()
	record.ApplyMethod = "ssa"
	g.Expect(planRevision(record, nil, time.Time{}).added.ApplyMethod).To(Equal("ssa"))

	added := planRevision(record, installedWith(t, "deployed"), time.Time{}).added
	g.Expect(added.ApplyMethod).To(BeEmpty())
	g.Expect(helm.SpecOf(added).RollbackTo).To(BeZero())
	g.Expect(helm.SpecOf(record).RollbackTo).To(Equal(1), "the folder's record stays as it is")
}

func TestHelmGetsAnObjectThatAReleaseAdopts(t *testing.T) {
	from, to := decode(t, "{metadata: {}, data: {a: 1, x: 2}}"), decode(t, "{metadata: {}, data: {a: 1, x: 1}}")
	helm.SetOwner(to, helm.ReleaseID("shop", "api"))
	existing := &unstructured.Unstructured{Object: from}
	existing.SetManagedFields(entriesOf("kubectl/Apply a b x", "injector/Update c"))
	h := planHandover(existing, change{from: from, to: to})
	after := entriesOf("kubectl/Apply a b", "injector/Update c", manifest.RestoreManager+"/Update x")
	NewWithT(t).Expect(linesOf(h.managedFields(after))).
		To(ConsistOf("helm/Apply a x", "injector/Update c", "kubectl/Apply b"))
}
