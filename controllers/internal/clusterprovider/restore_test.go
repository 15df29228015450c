package clusterprovider

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/fluxcd/pkg/apis/meta"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restoreaccount"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/providers/token"
)

func TestARefusedRestoreSaysWhatToRun(t *testing.T) {
	g := NewWithT(t)
	provider := &api.ClusterProvider{}
	provider.Name = "east"
	readOnly := &Reconciler{}
	g.Expect(readOnly.RestoreConnector().Connect(t.Context(), provider)).Error().
		To(MatchError(restoreaccount.HubNotAllowed()))

	connector := (&Reconciler{AllowRestore: true, HubNamespace: "hub"}).RestoreConnector()
	g.Expect(connector.Connect(t.Context(), provider)).Error().
		To(MatchError(HaveSuffix("kubectl annotate clusterprovider east backflow.dev/restore-secret=SECRET")))

	provider.Spec.KubeConfig = &meta.KubeConfigReference{SecretRef: &meta.SecretKeyReference{Name: "joined-east"}}
	provider.Annotations = map[string]string{token.AccountAnnotation: "account"}
	g.Expect(connector.Connect(t.Context(), provider)).Error().
		To(MatchError(HaveSuffix("run backflow join east --cluster-kubeconfig FILE --allow-restore")))
}

// An agent from before restores answers the path of one as a ServeMux does.
func TestAnOldAgentIsNamed(t *testing.T) {
	server := httptest.NewServer(http.NewServeMux())
	defer server.Close()
	_, err := identifyCluster(t.Context(), &rest.Config{Host: server.URL})
	NewWithT(t).Expect(agentRestoreFailure("edge", err)).To(And(
		HaveField("Reason", restoreaccount.NotAllowedReason),
		HaveField("Message", HavePrefix("the agent of edge is too old for restores; upgrade it")),
	))
}

func TestClusterIdentity(t *testing.T) {
	g := NewWithT(t)
	const none = watch.NoSystemNamespace
	g.Expect(clusterIdentity{"a", "inside"}.isSameAs(clusterIdentity{"a", "outside"})).To(BeTrue())
	g.Expect(clusterIdentity{"a", "inside"}.isSameAs(clusterIdentity{"b", "inside"})).To(BeFalse())
	g.Expect(clusterIdentity{none, "inside"}.isSameAs(clusterIdentity{none, "inside"})).To(BeTrue())
	g.Expect(clusterIdentity{none, "inside"}.isSameAs(clusterIdentity{none, "outside"})).To(BeFalse())
}

func TestSameCredential(t *testing.T) {
	for _, signIn := range []func(name string) *rest.Config{
		func(name string) *rest.Config { return &rest.Config{BearerToken: name} },
		func(name string) *rest.Config { return &rest.Config{Username: name} },
		func(name string) *rest.Config {
			return &rest.Config{TLSClientConfig: rest.TLSClientConfig{CertData: []byte(name)}}
		},
		func(name string) *rest.Config {
			return &rest.Config{ExecProvider: &clientcmdapi.ExecConfig{Args: []string{name}}}
		},
	} {
		NewWithT(t).Expect(sameCredential(signIn("a"), signIn("a"))).To(BeTrue())
		NewWithT(t).Expect(sameCredential(signIn("a"), signIn("b"))).To(BeFalse())
	}
}
