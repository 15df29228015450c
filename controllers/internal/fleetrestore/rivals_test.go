package fleetrestore

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

func TestWhoClaimsACluster(t *testing.T) {
	hub := hubObjects{clusters: []api.ClusterProvider{
		{ObjectMeta: metav1.ObjectMeta{Name: "west"}}, {ObjectMeta: metav1.ObjectMeta{Name: "alias"}},
	}}
	records := map[recordKey]*record{}
	add := func(name, cluster string, created int, seen int64, change func(*fleetapi.FleetRestoreSpec)) {
		restore := fleetapi.FleetRestore{
			ObjectMeta: metav1.ObjectMeta{
				Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(second(created)),
			},
			Spec: fleetapi.FleetRestoreSpec{Clusters: []fleetapi.ClusterMatch{{ClusterName: cluster}}},
		}
		if change != nil {
			change(&restore.Spec)
		}
		hub.restores = append(hub.restores, restore)
		key := recordKey{name, restore.UID, cluster}
		records[key] = &record{recordKey: key, progress: progress{ClusterID: "id", Seen: seen}}
	}
	add("deleted", "west", 0, 0, nil)
	hub.restores = nil
	add("rehearsal", "west", 0, 0, func(s *fleetapi.FleetRestoreSpec) { s.Mode = fleetapi.RestoreRehearse })
	add("moved-on", "west", 0, 0, func(s *fleetapi.FleetRestoreSpec) { s.Clusters[0].ClusterName = "north" })
	add("suspended", "west", 1, 9, func(s *fleetapi.FleetRestoreSpec) { s.Suspend = true })
	add("seen-first", "alias", 2, 1, nil)
	add("same-second", "west", 2, 2, nil)
	add("lost-group", "west", 3, 0, func(s *fleetapi.FleetRestoreSpec) { s.Clusters[0].ClusterGroup = "gone" })

	g := NewWithT(t)
	claimants := claimantsByCluster(records, hub)["id"]
	var names []string
	for _, c := range claimants {
		names = append(names, c.Restore)
	}
	g.Expect(names).To(Equal([]string{"suspended", "seen-first", "same-second", "lost-group"}))
	g.Expect(rivalsOf(claimants[1], claimants)).
		To(HaveExactElements(HaveField("IsOlder", true), HaveField("IsOlder", false), HaveField("IsOlder", false)))
}

func TestOneRunAtATimeHasACluster(t *testing.T) {
	g := NewWithT(t)
	var all turns
	woken := 0
	wake := func() { woken++ }
	g.Expect([]bool{all.take("x", "a", wake), all.take("y", "a", wake), all.take("x", "b", wake)}).
		To(Equal([]bool{true, true, false}))
	all.release("x")
	g.Expect(woken).To(Equal(1))
	g.Expect(all.take("x", "b", wake)).To(BeTrue())
}
