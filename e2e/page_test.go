package e2e

import (
	"crypto/tls"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/view"
)

// pageScenario has a leader and a standby that both serve the page, on a hub cluster of their own.
//
// The target prod mirrors the source namespaces $ns-pay and $ns-shop, and the target lab mirrors $ns-vault. Each
// namespace has a ConfigMap that is named for it. The cluster prod grants $ns-pay to the hub namespace pay by name, and
// to the hub namespace labelled by a selector.
type pageScenario struct {
	*scenario
	leader, standby fleet.Page
	issuer          *mockoidc.MockOIDC
	metrics         string
}

const (
	payObject   = "prod/ledger"
	shopObject  = "prod/basket"
	vaultObject = "lab/locker"
)

func TestThePageOnAHub(t *testing.T) {
	t.Parallel()
	p := newPageScenario(t)
	// Each of these ends with the same objects in the folders, and they run one after the other.
	p.step("signing in", pageScenario.signIn)
	p.step("who sees what", pageScenario.whoSeesWhat)
	p.step("another's folder", pageScenario.pointAtAnothersFolder)
	p.step("a commit in two folders", pageScenario.commitInTwoFolders)
	p.step("the fleet", pageScenario.fleetHealth)
	p.step("standbys", pageScenario.showStandbys)
	p.step("findings", pageScenario.showFindings)
	p.step("live changes and revocation", pageScenario.liveAndRevoked)
	p.step("metrics", pageScenario.pageMetrics)
}

func (p pageScenario) step(name string, run func(pageScenario)) {
	p.t.Run(name, func(t *testing.T) {
		own := *p.scenario
		own.WithT, own.t, own.ctx = NewWithT(t), t, t.Context()
		p.scenario = &own
		run(p)
	})
}

func newPageScenario(t *testing.T) pageScenario {
	cluster, err := world.StartCluster(t.Context(), fleet.ClusterOptions{Name: "page"})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(cluster.Stop)
	installed, err := cluster.InstallHub(t.Context(), world.binary)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	p := pageScenario{scenario: startScenario(t, cluster, world.east), metrics: fleet.FreeAddress()}
	flags := append(p.startIssuer(), "--leader-elect", "--push-interval=0s")

	p.removeFleetRestoreCRD()
	p.namespace(p.hub, "pay", "")
	p.namespace(p.hub, "labelled", "")
	p.namespace(p.source, "$ns-pay", "team: $ns")
	p.namespace(p.source, "$ns-shop", "")
	p.namespace(p.source, "$ns-vault", "")
	p.setAll("one")
	p.secretIn(p.hub, fleet.HubNamespace, "east",
		map[string]string{"value": string(p.source.Kubeconfig(p.source.Token(fleet.Admin)))})
	p.putCluster("prod", "{namespaces: {names: [pay]}, sourceNamespaces: {names: [$ns-pay]}}, "+labelledGrant)
	p.putCluster("lab", "")
	p.target("prod", "clusterProviderRef: {name: prod}, allowedSourceNamespaces: {names: [$ns-pay, $ns-shop]}")
	p.target("lab", "clusterProviderRef: {name: lab}, allowedSourceNamespaces: {names: [$ns-vault]}")
	p.rule("prod", everyConfigMap)
	p.rule("lab", everyConfigMap)

	p.leader = p.startReplica(installed, "leader",
		append(flags, "--metrics-insecure", "--metrics-bind-address", p.metrics))
	p.awaitReady("GitTarget", "prod")
	p.standby = p.startReplica(installed, "standby", flags)
	for _, page := range []fleet.Page{p.leader, p.standby} {
		p.Eventually(p.objects).WithArguments(page, "").Should(ConsistOf(payObject, shopObject, vaultObject))
	}
	return p
}

const labelledGrant = "{namespaces: {names: [labelled]}, sourceNamespaces: {selector: {matchLabels: {team: $ns}}}}"

func (p pageScenario) putCluster(name, grants string) {
	p.t.Helper()
	p.put("ClusterProvider", name, "kubeConfig: {secretRef: {name: east}}, allowedNamespaces: {names: [$ns]}",
		"allowSourceNamespaceOverride: true, grants: ["+grants+"]")
}

// startIssuer serves OIDC with a private CA, and returns the hub's flags for it.
func (p *pageScenario) startIssuer() []string {
	dir := p.t.TempDir()
	ca, err := fleet.NewCA()
	p.Expect(err).NotTo(HaveOccurred())
	config, err := ca.Issue(dir, "issuer")
	p.Expect(err).NotTo(HaveOccurred())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	p.Expect(err).NotTo(HaveOccurred())
	p.issuer, err = mockoidc.NewServer(nil)
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(p.issuer.Start(tls.NewListener(listener, config), config)).To(Succeed())
	p.t.Cleanup(func() { _ = p.issuer.Server.Close() })
	return []string{
		"--oidc-issuer-url", p.issuer.Issuer(), "--oidc-client-id", p.issuer.ClientID,
		"--oidc-ca-file", filepath.Join(dir, "ca.crt"), "--oidc-username-claim=email",
		"--oidc-groups-claim=groups", "--oidc-groups-prefix=sso:",
	}
}

func (p *pageScenario) startReplica(installed *fleet.Hub, name string, flags []string) fleet.Page {
	replica := installed.Replica(p.ns + "-" + name)
	replica.SetEnv([]string{"OIDC_CLIENT_SECRET=" + p.issuer.ClientSecret})
	page, err := replica.StartWithPage(p.ctx, flags...)
	p.Expect(err).NotTo(HaveOccurred())
	p.t.Cleanup(func() {
		p.Expect(replica.Terminate()).To(BeZero())
		if p.t.Failed() {
			p.t.Log(name, tail(replica.Log()))
		}
		p.Expect(checkLog(replica.Log())).To(Succeed())
		// Each ServiceAccount's token and each ID token starts with eyJ.
		for _, unwanted := range []string{"eyJ", page.Token, p.issuer.ClientSecret, "is forbidden"} {
			p.Expect(replica.Log()).NotTo(ContainSubstring(unwanted))
		}
	})
	return page
}

// setAll changes the ConfigMap of each source namespace, last that of $ns-pay.
func (p pageScenario) setAll(value string) {
	p.t.Helper()
	for _, object := range [][2]string{{"vault", "locker"}, {"shop", "basket"}, {"pay", "ledger"}} {
		p.upsert(p.source, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: p.ns + "-" + object[0], Name: object[1]},
			Data:       map[string]string{"value": value},
		})
	}
}

// objects returns each CLUSTER/NAME that a user's timeline has, once.
func (p pageScenario) objects(page fleet.Page, query string) ([]string, error) {
	timeline, err := fleet.ReadJSON[view.Timeline](p.ctx, page, "/api/v1/changes?"+p.expand(query))
	var objects []string
	for _, item := range timeline.Items {
		objects = append(objects, item.Cluster+"/"+item.Name)
	}
	slices.Sort(objects)
	return slices.Compact(objects), err
}

// get returns the body of an answer that has the wanted status.
func (p pageScenario) get(page fleet.Page, path string, want int) string {
	p.t.Helper()
	status, body, err := page.Get(p.ctx, p.expand(path))
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(status).To(Equal(want), "%s: %.500s", path, body)
	return body
}

// user returns the token of a new ServiceAccount, which may do what a rule says with the GitTargets of a namespace.
func (p pageScenario) user(name, namespace, rule string) string {
	p.t.Helper()
	token, err := p.hub.ServiceAccountToken(p.ctx, p.ns, name)
	p.Expect(err).NotTo(HaveOccurred())
	p.bind(name, namespace, rule, "{kind: ServiceAccount, namespace: $ns, name: "+name+"}")
	return token
}

func (p pageScenario) bind(name, namespace, rule, subject string) {
	p.t.Helper()
	p.apply(p.hub, fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: %[1]s, namespace: %[2]s}
rules: [{apiGroups: [configbutler.ai], resources: [gittargets], %[3]s}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: %[1]s, namespace: %[2]s}
roleRef: {kind: Role, name: %[1]s}
subjects: [%[4]s]
`, name, namespace, rule, subject))
}
