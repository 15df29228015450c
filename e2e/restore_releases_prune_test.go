package e2e

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

// alsoRendering returns a revision with more objects, each given as one line of YAML.
func (s *scenario) alsoRendering(r helmtest.Release, lines ...string) helmtest.Release {
	for _, line := range lines {
		r.Manifest += "\n---\n" + s.expand(line)
	}
	return r
}

func clusterRoleNamed(name string) string {
	return "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: " + name + "}}"
}

func TestPruneFindsTheTypesThatAnUpgradeAdded(t *testing.T) {
	s := newScenario(t)
	o := operator{s, s.source, nil, ""}
	before := s.pushDocuments(s.documentsOf(s.revision("api", 1, helm.Deployed))...)
	mirrored := s.alsoRendering(s.revision("api", 2, helm.Deployed),
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: added}}", clusterRoleNamed("$ns"))
	s.pushDocuments(s.documentsOf(mirrored)...)
	s.installRevisions(s.revision("api", 1, helm.Superseded),
		s.alsoRendering(mirrored, "{apiVersion: v1, kind: LimitRange, metadata: {name: unmirrored}}"))
	account := &corev1.ServiceAccount{ObjectMeta: s.meta("added")}
	limits := &corev1.LimitRange{ObjectMeta: s.meta("unmirrored")}
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: s.ns}}

	// A namespace has nothing cluster-scoped, and a type that was never mirrored is not extra.
	s.Expect(o.expect(0, "restore --dry-run --prune -n $ns --at "+before)).To(And(
		MatchRegexp(`delete  ServiceAccount \S+/added`), ContainSubstring(" 1 to delete"),
		MatchRegexp(`no longer renders ClusterRole \S+, LimitRange \S+, which`),
	))
	restore := "restore --yes helmreleases.backflow.dev/api --at " + before
	s.Expect(o.expect(0, restore)).To(ContainSubstring("2 extra object(s) stay"))
	s.Expect(o.expect(0, restore+" --prune")).To(ContainSubstring("0 to update, 0 to replace, 2 to delete"))
	s.Expect(s.exists(s.source, account)).To(BeFalse())
	s.Expect(s.exists(s.source, role)).To(BeFalse())
	s.Expect(s.exists(s.source, limits)).To(BeTrue())
}

func TestPruneTakesNothingFromAReleaseThatStays(t *testing.T) {
	s := newScenario(t)
	o := operator{s, s.source, nil, ""}
	first := s.alsoRendering(s.revision("api", 1, helm.Deployed), clusterRoleNamed("$ns-first"))
	before := s.pushDocuments(s.documentsOf(first)...)
	second := s.alsoRendering(s.revision("api", 2, helm.Deployed),
		clusterRoleNamed("$ns-first"), clusterRoleNamed("$ns-second"))
	// This one came later, in a namespace that the earlier folder does not have.
	later := helmtest.Release{
		Namespace: s.ns + "-later", Name: "later", Spec: second.Spec, Manifest: clusterRoleNamed(s.ns + "-later"),
	}
	s.pushDocuments(append(s.documentsOf(second), s.documentsOf(later)...)...)
	s.installRevisions(second)
	s.applyAs(helm.FieldManager, joinDocuments(s.renderedBy(later)))

	restore := "restore --dry-run --prune helmreleases.backflow.dev --at " + before
	s.Expect(o.expect(0, restore)).
		To(And(ContainSubstring("delete  ClusterRole "+s.ns+"-second"), ContainSubstring(" 1 to delete")))
	s.Expect(o.expect(0, restore+" --namespace-map $ns=$ns-copy")).To(ContainSubstring(" 0 to delete"))
}
