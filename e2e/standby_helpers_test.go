package e2e

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/e2e/fleet"
)

// texts are values or files, by name.
type texts = map[string]string

// addStandby makes the ClusterProvider $ns-NAME, which allows restores and has the label standby=$ns.
func (s *scenario) addStandby(name string, cluster *fleet.Cluster) {
	s.t.Helper()
	hub := world.hub
	if s.hub == world.solo {
		hub = world.soloHub
	}
	s.addStandbyTo(hub, name, cluster)
}

func (s *scenario) addStandbyTo(hub *fleet.Hub, name string, cluster *fleet.Cluster) {
	s.t.Helper()
	name = s.ns + "-" + name
	s.Expect(hub.Join(s.ctx, name, cluster.Kubeconfig(cluster.Token(fleet.Admin)))).To(Succeed())
	s.t.Cleanup(func() { _ = s.hub.Delete(context.Background(), s.named("ClusterProvider", name)) })
	s.Expect(hub.AllowRestore(s.ctx, name, cluster)).To(Succeed())
	s.patch(s.hub, s.named("ClusterProvider", name), "metadata: {labels: {standby: $ns}}")
	// A provider that becomes ready later would have its cluster compared again.
	s.awaitReady("ClusterProvider", name)
}

// standbyOf applies a FleetRestore of the folder live to the scenario's standbys.
func (s *scenario) standbyOf(name, spec string) {
	s.t.Helper()
	s.put("FleetRestore", name, restoreSource("live")+", clusters: [{clusterSelector: {matchLabels: {standby: $ns}}}]",
		spec)
	s.t.Cleanup(func() { _ = s.hub.Delete(context.Background(), s.named("FleetRestore", name)) })
}

func restoreSource(path string) string {
	return fmt.Sprintf("source: {namespace: $ns, providerRef: {name: git}, branch: main, path: %q}", path)
}

func (s *scenario) getFleetRestore() *fleetapi.FleetRestore {
	restore := &fleetapi.FleetRestore{}
	s.Expect(s.hub.Get(s.ctx, client.ObjectKey{Name: s.ns}, restore)).To(Succeed())
	return restore
}

// standbyReasons returns the reason of each cluster of the FleetRestore $ns, by the name that addStandby was given.
func (s *scenario) standbyReasons() map[string]string {
	reasons := map[string]string{}
	for _, standby := range s.getFleetRestore().Status.Standbys {
		reasons[strings.TrimPrefix(standby.Cluster, s.ns+"-")] = standby.Reason
	}
	return reasons
}

// syncNow has a FleetRestore fetch its branch and compare its clusters, and waits for that.
func (s *scenario) syncNow(name string) {
	s.t.Helper()
	s.barriers++
	token := fmt.Sprint("request-", s.barriers)
	s.patch(s.hub, s.named("FleetRestore", name),
		"metadata: {annotations: {reconcile.fluxcd.io/requestedAt: "+token+"}}")
	s.Eventually(func() (string, error) {
		restore := &fleetapi.FleetRestore{}
		err := s.hub.Get(s.ctx, client.ObjectKey{Name: s.expand(name)}, restore)
		return restore.Status.LastHandledReconcileAt, err
	}).Should(Equal(token))
}

// approvePrune waits until the FleetRestore $ns asks, and gives it the code that it names.
func (s *scenario) approvePrune() {
	s.t.Helper()
	message := s.awaitCondition("FleetRestore", "$ns", "PruneApproved=False/PruneNeedsApproval")
	code := regexp.MustCompile(`approve-prune=(\w+)`).FindStringSubmatch(message)[1]
	s.patch(s.hub, s.named("FleetRestore", "$ns"), "metadata: {annotations: {backflow.dev/approve-prune: "+code+"}}")
}

// pushValues commits ConfigMaps to a folder as a person, and removes those whose value is empty.
func (s *scenario) pushValues(folder string, values map[string]string) {
	s.t.Helper()
	files := map[string]string{}
	for name, value := range values {
		if files[folder+"/"+name+".yaml"] = ""; value != "" {
			files[folder+"/"+name+".yaml"] = s.document(name, value)
		}
	}
	s.push(files)
}

// valuesOn returns the values of the ConfigMaps in the scenario's namespace.
func (s *scenario) valuesOn(cluster *fleet.Cluster) map[string]string {
	var list corev1.ConfigMapList
	s.Expect(cluster.List(s.ctx, &list, client.InNamespace(s.ns))).To(Succeed())
	values := map[string]string{}
	for _, configMap := range list.Items {
		if value, found := configMap.Data["value"]; found {
			values[configMap.Name] = value
		}
	}
	return values
}

func (s *scenario) awaitValuesOn(cluster *fleet.Cluster, matcher types.GomegaMatcher) {
	s.t.Helper()
	s.Eventually(s.valuesOn).WithArguments(cluster).Should(matcher)
}

// standbyWrites returns the resourceVersions of all that the FleetRestore $ns could write when it is idle.
func (s *scenario) standbyWrites(cluster *fleet.Cluster) map[string]string {
	restore := s.getFleetRestore()
	versions := map[string]string{"status": restore.ResourceVersion}
	var objects, records corev1.ConfigMapList
	s.Expect(cluster.List(s.ctx, &objects, client.InNamespace(s.ns))).To(Succeed())
	s.Expect(s.hub.List(s.ctx, &records, client.InNamespace(fleet.HubNamespace))).To(Succeed())
	for _, item := range append(objects.Items, records.Items...) {
		if item.Namespace == s.ns || len(item.OwnerReferences) > 0 && item.OwnerReferences[0].UID == restore.UID {
			versions[item.Name] = item.ResourceVersion
		}
	}
	return versions
}
