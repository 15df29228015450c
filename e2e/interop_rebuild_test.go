//go:build interop

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/e2e/fleet"
)

// besideReleases is what the cluster of the runbook has in the namespace shop, apart from its Helm releases.
const besideReleases = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {databaseHost: db.east.internal}}
---
{apiVersion: runbook.example.com/v1, kind: Widget, metadata: {name: big, namespace: shop}, spec: {size: 9}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {storageClassName: gp3, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web, namespace: shop}
spec: {rules: [{host: east.example.com}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: reports, namespace: shop}
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: reports, image: "registry.east.example.com/reports:1"}]}
`

const premiumClass = `
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: premium-rwo}, provisioner: example.com/disk}`

// TestInteropTheRebuildRunbookWorks loses a cluster, fails over to its standby, and also rebuilds it from Git.
func TestInteropTheRebuildRunbookWorks(t *testing.T) {
	t.Parallel()
	clusters := startClusters(t, "hub", "east", "west", "east-new")
	east, west, rebuilt := clusters["east"], clusters["west"], clusters["east-new"]
	s := startScenario(t, clusters["hub"], east)
	widgets, err := fleet.StartOperator(t.TempDir(), "runbook.example.com")
	s.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(widgets.Close)

	s.namespace(east, "shop", "")
	s.apply(east, widgets.CRD()+"---\n"+widgets.Webhooks()+"---"+besideReleases)
	s.helmAs("helm3", east, fleet.Alice).in("shop").run("install", "old", store12, "--set", "db.password="+plaintext)
	s.helmAs("helm", east, fleet.Alice).in("shop").run("install", "new", store12, "--set", "db.password="+plaintext)
	s.apply(west, premiumClass)
	s.apply(rebuilt, premiumClass)

	s.push(map[string]string{"README.md": "The fleet.\n"})
	r, key := s.openRunbook("rebuild-a-cluster.md", clusters), s.ageKey()
	s.Expect(os.Mkdir(filepath.Join(r.dir, "keys"), 0o700)).To(Succeed())
	s.Expect(os.WriteFile(filepath.Join(r.dir, "keys", "east.agekey"), []byte(key.String()), 0o600)).To(Succeed())
	r.oldAndNew = []string{"team", s.ns, "age1...", key.Recipient().String(), "30m", "1s", "10m", "2m", "15m", "2m"}

	r.next("kind: FleetMirror")
	s.awaitFile("clusters/east/shop/backflow.dev/helmreleaserecords/old.sops.yaml", "ENC[")
	r.next("mode: Rehearse")
	s.Expect(s.inShop(west, "v1", "ConfigMap", "settings")).To(BeEmpty())
	widgets.StartLate(3)
	r.next(`"mode": "Apply"`)
	s.Eventually(func() string { return s.inShop(west, "batch/v1", "CronJob", "reports") }).
		Should(ContainSubstring("suspend: true"))

	s.helmAs("helm", east, fleet.Bob).in("shop").run("upgrade", "new", store13, "--reuse-values")
	s.awaitFile("clusters/east/shop/backflow.dev/helmreleases/new.sops.yaml", "1.3.0")
	last := s.git("rev-parse", "--short=7", "main")
	r.oldAndNew = append(r.oldAndNew, "1a2b3c4", last)
	east.Stop()

	s.Expect(r.next("get fleetrestore")).To(ContainSubstring("chart 1.2.0 → 1.3.0"))
	r.next(`"patches": null`)
	const bothReleases = `(?s)new\s+shop.*deployed\s+store-1\.3\.0.*old\s+shop.*deployed\s+store-1\.2\.0`
	s.Expect(r.next("delete fleetrestore")).To(MatchRegexp(bothReleases))
	s.Expect(s.inShop(west, "batch/v1", "CronJob", "reports")).To(ContainSubstring("suspend: false"))
	s.Expect(s.inShop(west, "networking.k8s.io/v1", "Ingress", "web")).To(ContainSubstring("host: west.example.com"))
	s.Expect(widgets.Admitted()).To(ConsistOf("big"))
	s.awaitFile("clusters/west/shop/runbook.example.com/widgets/big.yaml", "size: 9")

	s.Expect(r.next("backflow log")).To(ContainSubstring(last))
	report, err := r.try("--check")
	s.Expect(err).To(HaveOccurred())
	s.Expect(report).To(MatchRegexp(`gp3.*\n +PersistentVolumeClaim shop/data\n`))
	s.Expect(r.next("--dry-run")).To(ContainSubstring("premium-rwo"))
	s.Expect(s.inShop(rebuilt, "v1", "ConfigMap", "settings")).To(BeEmpty())
	widgets.StartLate(3)
	s.reportWorkloadsReady(rebuilt)
	r.next("--wait")
	s.Expect(widgets.Admitted()).To(ConsistOf("big"))
	s.Expect(s.inShop(rebuilt, "v1", "ConfigMap", "settings")).To(ContainSubstring("db.east-new.internal"))
	s.Expect(s.inShop(rebuilt, "v1", "PersistentVolumeClaim", "data")).To(ContainSubstring("premium-rwo"))
	s.Expect(s.inShop(rebuilt, "batch/v1", "CronJob", "reports")).To(ContainSubstring(" registry.example.com/"))
	s.Expect(r.next("rebuild diff")).To(MatchRegexp(bothReleases))
	r.next("backflow leave")
	// A person is slower than the FleetMirror, which makes the cluster's target anew.
	s.Eventually(func() ([]api.GitTarget, error) {
		var targets api.GitTargetList
		err := s.hub.List(s.ctx, &targets, client.MatchingLabels{"backflow.dev/cluster": "east"})
		return targets.Items, err
	}).Should(ConsistOf(HaveField("DeletionTimestamp", BeNil())))
	r.next("annotate gittarget")

	for _, cluster := range []*fleet.Cluster{west, rebuilt} {
		helm3 := s.helmAs("helm3", cluster, fleet.Bob).in("shop")
		helm4 := s.helmAs("helm", cluster, fleet.Bob).in("shop")
		s.Expect(helm3.run("get", "values", "old")).To(ContainSubstring(plaintext))
		helm3.run("upgrade", "old", store13, "--reuse-values")
		helm4.run("upgrade", "new", store12, "--reuse-values")
	}
	s.awaitFile("clusters/east/shop/backflow.dev/helmreleases/old.sops.yaml", "1.3.0")
}

// startClusters starts a cluster for each name, and a hub that allows restores on the first.
func startClusters(t *testing.T, names ...string) map[string]*fleet.Cluster {
	g, clusters := NewWithT(t), map[string]*fleet.Cluster{}
	// Started all at once on a busy machine, they would miss their time limit.
	for _, name := range names {
		cluster, err := world.StartCluster(t.Context(), fleet.ClusterOptions{Name: "runbook-" + name})
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(cluster.Stop)
		clusters[name] = cluster
	}
	hub, err := clusters[names[0]].InstallHub(t.Context(), world.binary)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(hub.Start(t.Context(), "--push-interval=200ms", "--allow-restore")).To(Succeed())
	t.Cleanup(func() {
		hub.Kill()
		if t.Failed() {
			t.Log(tail(hub.Log()))
		}
		g.Expect(checkLog(hub.Log())).To(Succeed())
	})
	return clusters
}

// inShop returns the YAML of an object in the namespace shop, which is empty if there is none.
func (s *scenario) inShop(cluster *fleet.Cluster, apiVersion, kind, name string) string {
	s.t.Helper()
	obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
	obj.SetNamespace("shop")
	obj.SetName(name)
	if !s.exists(cluster, obj) {
		return ""
	}
	text, err := yaml.Marshal(map[string]any{"spec": obj.Object["spec"], "data": obj.Object["data"]})
	s.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// reportWorkloadsReady stands in for the kubelets and the provisioner that the cluster lacks, until the test ends.
func (s *scenario) reportWorkloadsReady(cluster *fleet.Cluster) {
	var running sync.WaitGroup
	s.t.Cleanup(running.Wait)
	mark := func(ctx context.Context) { markReady(ctx, cluster) }
	running.Go(func() { wait.UntilWithContext(s.ctx, mark, time.Second/4) })
}

// markReady ignores errors, since it is soon called again.
func markReady(ctx context.Context, cluster *fleet.Cluster) {
	var deployments appsv1.DeploymentList
	_ = cluster.List(ctx, &deployments)
	for _, d := range deployments.Items {
		n := *d.Spec.Replicas
		d.Status = appsv1.DeploymentStatus{
			ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n,
			Conditions: []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue},
				{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"},
			},
		}
		_ = cluster.Status().Update(ctx, &d)
	}
	var claims corev1.PersistentVolumeClaimList
	_ = cluster.List(ctx, &claims)
	for _, claim := range claims.Items {
		claim.Status.Phase = corev1.ClaimBound
		_ = cluster.Status().Update(ctx, &claim)
	}
}
