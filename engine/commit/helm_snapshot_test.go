package commit

import (
	"fmt"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

func TestASnapshotLeavesToHelmsCommitWhatItOnlyRepeats(t *testing.T) {
	r := newMessageRepo(t, Settings{}, folder.Config{})
	r.target.Configure(folder.Config{}, PruneAlways)
	r.target.SetRules(helmRules())
	owned := func(name string, replicas int) *manifest.Object {
		const annotations = "annotations: {meta.helm.sh/release-name: api, meta.helm.sh/release-namespace: shop}"
		return r.deployment(name, annotations, fmt.Sprint("replicas: ", replicas))
	}
	r.snapshot(owned("repeated", 2), owned("deleted", 2), owned("missed", 2))
	state := watch.ReleaseState{Namespace: "shop", Name: "api", Status: "pending-upgrade", Revision: 2}
	r.target.Release(state, Author{})
	r.update(owned("repeated", 3), "helm")
	r.update(owned("missed", 3), "helm")
	r.target.Change(watch.Change{Op: watch.Delete, Object: owned("deleted", 2), Gone: true}, Author{})

	relist := watch.Listing{Namespace: "shop", Selected: []*manifest.Object{owned("repeated", 3), owned("missed", 4)}}
	r.target.Snapshot(watch.Snapshot{Type: deploymentType, Listed: []watch.Listing{relist}})
	state.Status = "deployed"
	r.target.Release(state, Author{})
	r.Expect(r.commit("%B")).To(HavePrefix("east: upgrade shop/api\n\n" +
		"UPDATE apps/v1/deployments/shop/repeated\nDELETE apps/v1/deployments/shop/deleted\n\n"))
	earlier, err := exec.Command("git", "-C", r.dir, "log", "--format=%s", "main^").Output()
	r.Expect(string(earlier), err).To(Equal(
		"east: snapshot, scale shop/missed 3 → 4\neast: scale shop/missed 2 → 3\neast: first snapshot, 3 objects\n"))
}
