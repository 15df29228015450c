package changealert

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/readable"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
)

// fleetOf returns targets of one branch. Every second is labelled and on prod, and every third has lost its folder.
func fleetOf(targets int) readable.Namespace {
	provider := &api.GitProvider{}
	provider.Status.Conditions = []metav1.Condition{{Type: "Ready", Status: metav1.ConditionTrue}}
	around := readable.Namespace{
		Providers: map[string]*api.GitProvider{"": provider}, Clusters: map[string]*api.ClusterProvider{},
	}
	for _, name := range []string{"prod", "test"} {
		cluster := &api.ClusterProvider{}
		cluster.Labels = map[string]string{"env": name}
		cluster.Spec.AllowedNamespaces = &api.NamespaceMatcher{Names: []string{"fleet"}}
		around.Clusters[name] = cluster
	}
	for i := range targets {
		var added api.GitTarget
		added.Namespace, added.Name, added.UID = "fleet", fmt.Sprint("t", i), types.UID(fmt.Sprint(i))
		added.Spec.Path, added.Spec.ClusterProviderRef.Name = added.Name+"/", "test"
		if i%2 == 0 {
			added.Labels, added.Spec.ClusterProviderRef.Name = map[string]string{"alert": "on"}, "prod"
		}
		validated := metav1.Condition{Type: api.ValidatedCondition, Status: metav1.ConditionTrue}
		if i%3 == 2 {
			validated.Status, validated.Reason = metav1.ConditionFalse, api.TargetConflictReason
		}
		added.Status.Conditions = []metav1.Condition{validated}
		around.Targets = append(around.Targets, added)
	}
	return around
}

func TestSelection(t *testing.T) {
	type spec = fleetapi.ChangeAlertSpec
	label := func(key, value string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
	}
	lost := []string{"t2, because it is not Validated (TargetConflict)"}
	for _, test := range []struct {
		spec                spec
		folders, unreadable []string
	}{
		{spec{}, []string{"t0", "t1", "t3"}, lost},
		{spec{TargetSelector: label("alert", "on")}, []string{"t0"}, lost},
		{spec{ClusterSelector: label("env", "test")}, []string{"t1", "t3"}, nil},
		{spec{TargetSelector: label("alert", "on"), ClusterSelector: label("env", "test")}, nil, nil},
	} {
		g := NewWithT(t)
		selected, err := decideSelection(test.spec, fleetOf(4))
		g.Expect(err).NotTo(HaveOccurred())
		var folders []string
		for _, branch := range selected.sources {
			for _, found := range branch.targets {
				folders = append(folders, found.path)
			}
		}
		g.Expect(folders).To(Equal(test.folders))
		g.Expect(selected.unreadable).To(Equal(test.unreadable))
		g.Expect(selected.unselected).To(HaveLen(4 - len(folders) - len(test.unreadable)))
	}

	_, err := decideSelection(spec{ClusterSelector: label("not a key", "")}, fleetOf(1))
	NewWithT(t).Expect(err).To(And(
		HaveField("Reason", fleetapi.InvalidSelectorReason), MatchError(ContainSubstring("spec.clusterSelector"))))
}

func TestOnlyATargetThatKnowsItsCommitsCountsAsStopped(t *testing.T) {
	g := NewWithT(t)
	// Of those that are not Validated, t2 has never written, and the folder of t8 is another cluster's.
	around := fleetOf(9)
	around.Targets[5].Status.LastCommit, around.Targets[8].Status.LastCommit = "5d1c0a9", "5d1c0a9"
	around.Targets[8].Status.Conditions[0].Reason = api.ClusterIdentityChangedReason

	selected, err := decideSelection(fleetapi.ChangeAlertSpec{}, around)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(selected.unreadable).To(HaveLen(3))
	g.Expect(selected.sources).To(HaveLen(1))
	for _, branch := range selected.sources {
		g.Expect(branch.stopped).To(Equal([]target{{
			key: types.NamespacedName{Namespace: "fleet", Name: "t5"}, uid: "5", cluster: "test", path: "t5",
			isStopped: true,
		}}))
	}
}

func TestTheStatusStaysSmall(t *testing.T) {
	g := NewWithT(t)
	alert := alertWith("a", "b", "c", "d", "e", "f", "g", "h")
	selected, err := decideSelection(alert.Spec, fleetOf(1500))
	g.Expect(err).NotTo(HaveOccurred())
	state := newAlertState(alert, nil)
	state.update(alert, selected, at(0))
	reportState(alert, status.NewReport(alert, ""), state, selected, at(0))

	g.Expect(alert.Status.Targets).To(BeEquivalentTo(1000))
	g.Expect(status.Get(alert, fleetapi.TargetsReadableCondition).Message).To(HavePrefix("500 of 1500 "))
	encoded, err := json.Marshal(alert.Status)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(len(encoded)).To(BeNumerically("<", 2000))
}
