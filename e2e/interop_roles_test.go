//go:build interop

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// bindRole gives a new account one of the chart's roles, and returns a client and a kubeconfig flag for it.
func (r chartRelease) bindRole(bindingKind, role, account string) (client.Client, string) {
	r.t.Helper()
	r.apply(r.hub, fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: %s
metadata: {name: $ns-%[3]s, namespace: $ns}
roleRef: {kind: ClusterRole, name: roles-backflow-%[2]s}
subjects: [{kind: ServiceAccount, name: %[3]s, namespace: $ns}]`, bindingKind, role, account))
	token, err := r.hub.ServiceAccountToken(r.ctx, r.ns, account)
	r.Expect(err).NotTo(HaveOccurred())
	c, err := fleet.NewClient(r.hub.Config(token))
	r.Expect(err).NotTo(HaveOccurred())
	path := filepath.Join(r.t.TempDir(), "kubeconfig")
	r.Expect(os.WriteFile(path, r.hub.Kubeconfig(token), 0o600)).To(Succeed())
	r.Eventually(func() error {
		return c.Get(r.ctx, client.ObjectKey{Namespace: r.ns, Name: "git"}, r.named("GitProvider", "git"))
	}).Should(Succeed())
	return c, "--kubeconfig=" + path
}

func TestInteropATeamNeedsOnlyTheChartsRoles(t *testing.T) {
	r := hubRelease(newScenario(t))
	r.apply(r.hub, r.mustHelm("", "template", "roles", chartDir, "--show-only=templates/user-roles.yaml"))
	editor, asEditor := r.bindRole("RoleBinding", "editor", "editor")
	viewer, asViewer := r.bindRole("RoleBinding", "viewer", "viewer")
	_, asAuditor := r.bindRole("ClusterRoleBinding", "viewer", "auditor")
	wideEditor, _ := r.bindRole("ClusterRoleBinding", "editor", "wide")
	forbidden := MatchError(apierrors.IsForbidden, "IsForbidden")

	r.set("a", "one")
	for kind, spec := range map[string]string{
		"GitTarget":   "providerRef: {name: git}, branch: main, path: live, clusterProviderRef: {name: east}",
		"WatchRule":   "targetRef: {name: live}, rules: [{resources: [configmaps]}]",
		"DriftCheck":  "targetRef: {name: live}",
		"ChangeAlert": "sinks: [{name: chat, type: slack, secretRef: {name: chat}}]",
	} {
		r.Expect(viewer.Create(r.ctx, r.object(kind, "live", spec, ""))).To(forbidden)
		r.Expect(editor.Create(r.ctx, r.object(kind, "live", spec, ""))).To(Succeed())
	}
	r.awaitReady("WatchRule", "live")
	r.Expect(editor.Delete(r.ctx, r.named("DriftCheck", "live"))).To(Succeed())
	policyCheck := func() client.Object { return r.object("PolicyCheck", "rules", forbidLatestCheck, "") }
	r.Expect(editor.Create(r.ctx, policyCheck())).To(forbidden)
	r.apply(r.hub, `
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: policies, namespace: $ns}
roleRef: {kind: ClusterRole, name: roles-backflow-policy-editor}
subjects: [{kind: ServiceAccount, name: editor, namespace: $ns}]`)
	r.Eventually(func() error { return editor.Create(r.ctx, policyCheck()) }).Should(Succeed())
	nothing := client.RawPatch(types.MergePatchType, []byte("{}"))
	r.Expect(wideEditor.Status().Patch(r.ctx, r.named("GitTarget", "live"), nothing)).To(forbidden)
	r.Expect(wideEditor.Patch(r.ctx, r.named("ClusterProvider", "east"), nothing)).To(forbidden)
	r.Expect(wideEditor.Create(r.ctx, r.named("FleetRestore", "$ns"))).To(forbidden)

	for _, user := range []string{asViewer, asEditor} {
		r.Expect(r.cli("status", user, "-n", "$ns")).To(MatchRegexp(`^CLUSTER.*\neast +- +1/1 +1/1 +\w+ ago +-\n$`))
		r.cliFails("use -n", "status", user)
		r.cliFails("forbidden", "status", user, "-n", "default")
	}
	r.Expect(r.cli("status", asAuditor)).To(MatchRegexp(`\neast +v1\.`))
}
