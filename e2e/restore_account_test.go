package e2e

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/agent"
	"github.com/backflow-hub/backflow/providers/token"
)

// TestARestoreNeedsItsOwnAccount has a hub of two shards, so the leader also restores clusters that it does not own.
func TestARestoreNeedsItsOwnAccount(t *testing.T) {
	r := newReplicatedScenario(t, 0, "--sharding", "--allow-restore")
	var listener *fleet.AgentListener
	for _, name := range []string{"a", "b"} {
		var err error
		listener, err = world.NewAgentListener(fleet.FreeAddress())
		r.Expect(err).NotTo(HaveOccurred())
		r.start(name, listener.HubFlags...)
	}
	for name, test := range map[string]func(*scenario){
		"joined":   (*scenario).testJoinedRestoreAccount,
		"by hand":  func(s *scenario) { s.testRestoreAccountByHand(r.installed) },
		"identity": func(s *scenario) { s.testRestoreAccountInTheHubsCluster(r.installed) },
		"agent":    func(s *scenario) { tunnelScenario{s, listener}.testRestoreAccount(r.nameOfAnotherShard(s)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(startScenario(t, r.hub, world.east))
		})
	}
}

// nameOfAnotherShard returns a name for a cluster that goes to the replica that is not the leader.
func (r *replicatedScenario) nameOfAnotherShard(s *scenario) string {
	var replicas []coordinationv1.Lease
	s.Eventually(func() []coordinationv1.Lease { replicas = r.leases("replica"); return replicas }).Should(HaveLen(2))
	var leader coordinationv1.Lease
	key := client.ObjectKey{Namespace: fleet.HubNamespace, Name: "backflow-leader"}
	s.Eventually(func() error { return s.hub.Get(s.ctx, key, &leader) }).Should(Succeed())
	for i := 0; ; i++ {
		name := fmt.Sprint(s.ns, "-", i)
		score := func(replica coordinationv1.Lease) string {
			return fmt.Sprintf("%x", sha256.Sum256([]byte(*replica.Spec.HolderIdentity+"/"+name)))
		}
		owner := slices.MaxFunc(replicas, func(a, b coordinationv1.Lease) int {
			return strings.Compare(score(a), score(b))
		})
		if *owner.Spec.HolderIdentity != *leader.Spec.HolderIdentity {
			return name
		}
	}
}

// restoreInto makes a FleetRestore that writes the ConfigMap restored to one cluster.
func (s *scenario) restoreInto(cluster string) {
	s.t.Helper()
	s.commitRestored(cluster)
	s.put("FleetRestore", "$ns", "", fmt.Sprintf(`interval: 1s, clusters: [{clusterName: %s}],
		source: {namespace: $ns, providerRef: {name: git}, branch: restore, path: baseline}`, cluster))
	s.t.Cleanup(func() { _ = s.hub.Delete(context.Background(), s.named("FleetRestore", "$ns")) })
}

func (s *scenario) commitRestored(value string) {
	s.t.Helper()
	const document = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: restored, namespace: $ns}\ndata: {key: %s}\n"
	files := map[string]string{"baseline/restored.yaml": s.expand(fmt.Sprintf(document, value))}
	s.Expect(s.repo.Commit("restore", files)).To(Succeed())
}

func (s *scenario) restoredData() (map[string]string, error) {
	var restored corev1.ConfigMap
	err := s.source.Get(s.ctx, client.ObjectKey{Namespace: s.ns, Name: "restored"}, &restored)
	return restored.Data, client.IgnoreNotFound(err)
}

func (s *scenario) awaitRestored(value string) {
	s.t.Helper()
	s.Eventually(s.restoredData).Should(HaveKeyWithValue("key", s.expand(value)))
}

// awaitRestoreRefused waits until the FleetRestore reports a failure of its one cluster.
func (s *scenario) awaitRestoreRefused(reason, failure string) {
	s.t.Helper()
	s.Eventually(func() ([]fleetapi.StandbyStatus, error) {
		var restore fleetapi.FleetRestore
		err := s.hub.Get(s.ctx, client.ObjectKey{Name: s.ns}, &restore)
		return restore.Status.Standbys, err
	}).Should(ConsistOf(And(HaveField("Reason", reason), HaveField("Failure", ContainSubstring(s.expand(failure))))))
}

func (s *scenario) testJoinedRestoreAccount() {
	s.join("$ns")
	s.restoreInto("$ns")
	s.awaitRestoreRefused("RestoreNotAllowed", "run backflow join $ns --cluster-kubeconfig FILE --allow-restore")
	s.Expect(s.restoredData()).To(BeEmpty())
	s.join("$ns", "--allow-restore")
	s.awaitRestored("$ns")

	// The first renewal is due at once, and the second is asked for with its token.
	renewal := func() (time.Time, error) {
		secret, err := s.restoreSecret("$ns")
		renew, _ := token.Times(secret)
		return renew, err
	}
	s.Eventually(renewal).Should(BeTemporally(">", time.Now().Add(24*time.Hour)))
	secret, err := s.restoreSecret("$ns")
	s.Expect(err).NotTo(HaveOccurred())
	mirrorToken := s.tokenOf("$ns")()
	s.patch(s.hub, secret.DeepCopy(), "metadata: {annotations: {"+token.RenewAnnotation+": null}}")
	s.Eventually(func() (*corev1.Secret, error) { return s.restoreSecret("$ns") }).
		ShouldNot(HaveField("Data", secret.Data))
	s.Expect(s.tokenOf("$ns")()).To(Equal(mirrorToken))

	s.join("$ns", "--allow-restore=false", "--timeout=0")
	s.awaitRestoreRefused("RestoreNotAllowed", "--allow-restore")
}

func (s *scenario) testRestoreAccountByHand(hub *fleet.Hub) {
	mirror := s.source.Kubeconfig(s.source.Token(fleet.Alice))
	s.cluster(mirror, "")
	s.restoreInto("$ns")
	s.awaitRestoreRefused("RestoreNotAllowed", "kubectl annotate clusterprovider $ns "+token.RestoreSecretAnnotation)

	config, err := clientcmd.Load(mirror)
	s.Expect(err).NotTo(HaveOccurred())
	config.AuthInfos[s.source.Name] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{Command: "true"}}
	withPlugin, err := clientcmd.Write(*config)
	s.Expect(err).NotTo(HaveOccurred())
	for failure, kubeconfig := range map[string][]byte{
		"it uses an exec plugin":          withPlugin,
		"does not accept the credential":  s.source.Kubeconfig("expired"),
		"is in another cluster than $ns":  world.west.Kubeconfig(world.west.Token(fleet.Bob)),
		"give each an account of its own": mirror,
	} {
		s.Expect(hub.SetRestoreKubeconfig(s.ctx, s.ns, kubeconfig)).To(Succeed())
		s.awaitRestoreRefused("RestoreAccountInvalid", failure)
	}
	s.Expect(s.restoredData()).To(BeEmpty())
	s.Expect(hub.AllowRestore(s.ctx, s.ns, s.source)).To(Succeed())
	s.awaitRestored("$ns")
}

// testRestoreAccountInTheHubsCluster reaches that cluster with no kubeconfig, and then with a workload identity.
func (s *scenario) testRestoreAccountInTheHubsCluster(hub *fleet.Hub) {
	s.source = s.hub
	s.put("ClusterProvider", "$ns-own", "", "")
	s.restoreInto("$ns-own")
	s.awaitRestoreRefused("RestoreNotAllowed", "kubectl annotate")
	s.Expect(hub.AllowRestore(s.ctx, s.ns+"-own", s.hub)).To(Succeed())
	s.awaitRestored("$ns-own")

	config := s.hub.Config("")
	cloudScenario{scenario: s}.identity(map[string]string{
		"provider":  "generic",
		"address":   config.Host,
		"ca.crt":    string(config.CAData),
		"audiences": "https://kubernetes.default.svc",
	})
	s.Expect(hub.SetRestoreKubeconfig(s.ctx, s.ns, world.west.Kubeconfig(world.west.Token(fleet.Bob)))).To(Succeed())
	s.restoreInto("$ns")
	s.awaitRestoreRefused("RestoreAccountInvalid", "is in another cluster than $ns")
	s.Expect(hub.AllowRestore(s.ctx, s.ns, s.hub)).To(Succeed())
	s.awaitRestored("$ns")
}

func (s tunnelScenario) testRestoreAccount(name string) {
	a := s.startAgent(name, "own", s.tokenFile("token"))
	s.awaitReady("ClusterProvider", name)
	s.restoreInto(name)
	s.awaitRestoreRefused("RestoreNotAllowed", "start its agent with --allow-restore")
	restart := func(flags ...string) {
		s.Expect(a.Terminate()).To(BeZero())
		s.Expect(a.Start(append(s.listener.AgentFlags(""), flags...)...)).To(Succeed())
	}

	// The agent's own account may neither make the restore account nor use it, but it still mirrors.
	restart("--allow-restore")
	account := agent.RestoreAccountName(name)
	s.awaitRestoreRefused("RestoreAccountInvalid", "there is no token for the ServiceAccount "+a.Namespace+"/"+account)
	s.mirror("clusterProviderRef: {name: "+name+"}", "")
	s.Expect(s.restoredData()).To(BeEmpty())
	s.expectTheSourceIsAsked()

	restart("--allow-restore", "--kubeconfig", s.source.KubeconfigPath)
	s.awaitRestored(name)

	// The agent has an administrator's credential now, so only the use of the account can make the restore fail.
	binding := &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: account + "." + a.Namespace}}
	s.Expect(s.source.Delete(s.ctx, binding)).To(Succeed())
	s.awaitRestoreRefused("RestoreAccountInvalid", account)
	s.expectMirrored("still")
}
