package e2e

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/providers"
	"github.com/backflow-hub/backflow/providers/token"
)

// restoreSecret returns the Secret in which backflow join stores a cluster's restore account.
func (s *scenario) restoreSecret(name string) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	key := client.ObjectKey{Namespace: fleet.HubNamespace, Name: token.RestoreSecretName(s.expand(name))}
	return secret, s.hub.Get(s.ctx, key, secret)
}

// expectOnlyReads asks the source whether one ServiceAccount can write, or can become another in its namespace.
func (s *scenario) expectOnlyReads(namespace, mirror, restore string) {
	s.t.Helper()
	for _, request := range []authorizationv1.ResourceAttributes{
		{Verb: "create", Resource: "configmaps", Namespace: s.ns},
		{Verb: "patch", Resource: "configmaps", Namespace: s.ns},
		{Verb: "delete", Resource: "configmaps", Namespace: s.ns},
		{Verb: "create", Resource: "serviceaccounts", Subresource: "token", Namespace: namespace, Name: restore},
		{Verb: "impersonate", Resource: "serviceaccounts", Namespace: namespace, Name: restore},
		// Either of these would get the other account's token from the cluster's controllers.
		{Verb: "create", Resource: "secrets", Namespace: namespace},
		{Verb: "create", Resource: "pods", Namespace: namespace},
	} {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               "system:serviceaccount:" + namespace + ":" + mirror,
			Groups:             []string{"system:serviceaccounts", "system:authenticated"},
			ResourceAttributes: &request,
		}}
		s.Expect(s.source.Create(s.ctx, review)).To(Succeed())
		s.Expect(review.Status.Allowed).To(BeFalse(), "%+v", request)
	}
}

func TestJoinMakesARestoreAccountOnlyWhenAsked(t *testing.T) {
	s := newScenario(t)
	s.Expect(s.join("$ns", "--all-resources")).NotTo(ContainSubstring("Restore:"))
	mirror := s.joinedSecret("$ns").Annotations[token.AccountAnnotation]
	restore := mirror + "-restore"
	expectNone := func() {
		t.Helper()
		s.Expect(s.countAccountObjects(restore)).To(BeZero())
		_, err := s.restoreSecret("$ns")
		s.Expect(err).To(Satisfy(apierrors.IsNotFound))
	}
	s.Expect(s.join("$ns", "--allow-restore", "--dry-run")).To(And(ContainSubstring("name: "+restore),
		ContainSubstring("- escalate"), ContainSubstring(token.RestoreSecretAnnotation+": restore-"+s.ns)))
	expectNone()

	s.Expect(s.join("$ns", "--allow-restore")).To(ContainSubstring(restore + " may write every type"))
	secret, err := s.restoreSecret("$ns")
	s.Expect(err).NotTo(HaveOccurred())
	config, refusal := providers.Policy{}.Parse(secret.Data[token.KubeconfigKey])
	s.Expect(refusal).To(BeNil())
	writer, err := fleet.NewClient(config)
	s.Expect(err).NotTo(HaveOccurred())
	s.Eventually(func() error { return writer.Create(s.ctx, s.configMap("a", "restored")) }).Should(Succeed())
	s.expectOnlyReads(token.AccountNamespace, mirror, restore)
	s.Expect(token.Issue(s.ctx, s.joinedConfig("$ns"), secret)).To(MatchError(ContainSubstring("forbidden")))

	s.join("$ns", "--timeout=0")
	s.Expect(s.joinedProvider().Annotations).To(HaveKeyWithValue(token.RestoreSecretAnnotation, secret.Name))
	s.Expect(s.countAccountObjects(restore)).To(Equal(5))
	s.Expect(s.join("$ns", "--allow-restore=false", "--dry-run")).To(ContainSubstring("delete the restore account"))
	s.Expect(s.countAccountObjects(restore)).To(Equal(5))
	s.join("$ns", "--allow-restore=false", "--timeout=0")
	s.Expect(s.joinedProvider().Annotations).NotTo(HaveKey(token.RestoreSecretAnnotation))
	expectNone()

	s.join("$ns", "--allow-restore", "--timeout=0")
	s.Expect(s.cli("leave", "$ns", "--dry-run")).To(ContainSubstring(restore + " --ignore-not-found"))
	s.cli("leave", "$ns", "--cluster-kubeconfig", s.source.KubeconfigPath)
	expectNone()
}

func TestJoinSaysWhatARestoreIntoTheHubsClusterTakes(t *testing.T) {
	s := newScenario(t)
	s.put("ClusterProvider", "$ns-own", "", "")
	t.Cleanup(func() { _ = s.hub.Delete(context.Background(), s.named("ClusterProvider", "$ns-own")) })
	s.cliFails("join it under another name", "join", "$ns-own", "--allow-restore")
	s.cliFails("name the source", "join", "$ns", "--allow-restore")

	s.source = s.hub
	const warning = "can read the token of the restore account"
	s.Expect(s.join("$ns", "--allow-restore", "--dry-run")).NotTo(ContainSubstring(warning))
	s.Expect(s.join("$ns", "--allow-restore", "--dry-run", "--all-resources")).To(ContainSubstring(warning))
}
