package source

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/access"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/rules"
)

// targetOf returns a target in the hub namespace shop, which may read only the source namespace of that name.
func targetOf(sourceNamespace string, resources ...string) Target {
	rule := api.WatchRule{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}}
	rule.Spec.Rules = slices.Grow(rule.Spec.Rules, 1)[:1]
	rule.Spec.Rules[0].Resources, rule.Spec.Rules[0].SourceNamespace = resources, sourceNamespace
	return Target{
		NamespacedName: types.NamespacedName{Namespace: "shop", Name: "live"},
		Policy:         rules.Policy{Provider: access.Decision{Level: access.OwnNamespace}},
		WatchRules:     []api.WatchRule{rule},
	}
}

// withClusterRule returns a target of Secrets that also mirrors the cluster-scoped objects which a selector matches.
func withClusterRule(selector *metav1.LabelSelector) Target {
	var rule api.ClusterWatchRule
	rule.Spec.TargetRef.Namespace, rule.Spec.TargetRef.Name = "shop", "live"
	rule.Spec.Rules = []api.ClusterResourceRule{
		{ResourceRule: api.ResourceRule{Resources: []string{"*"}, ObjectSelector: selector}},
	}
	target := targetOf("", "secrets")
	target.Policy.Provider.Level, target.ClusterRules = access.AllNamespaces, []api.ClusterWatchRule{rule}
	return target
}

func idOf(kind, namespace, name string) manifest.ID {
	return manifest.ID{Kind: kind, Namespace: namespace, Name: name}
}

func TestAClusterIsAskedOnlyWhatTheTargetMayRead(t *testing.T) {
	unencrypted, stopped := targetOf("", "*"), targetOf("", "*")
	unencrypted.Withheld, stopped.IsStopped = catalog.Sensitive(), true
	clusterRole := manifest.ID{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole", Name: "a"}
	whole := withClusterRule(nil)
	some := withClusterRule(&metav1.LabelSelector{MatchLabels: map[string]string{"a": "b"}})
	for name, c := range map[string]struct {
		target           Target
		id               manifest.ID
		mirrors, isAsked bool
	}{
		"a mirrored type":             {targetOf("", "secrets"), idOf("Secret", "shop", "a"), true, true},
		"another type":                {targetOf("", "secrets"), idOf("Service", "shop", "a"), false, false},
		"another namespace":           {targetOf("", "*"), idOf("Secret", "bank", "a"), false, false},
		"a rule that is refused":      {targetOf("bank", "*"), idOf("Secret", "bank", "a"), false, false},
		"a cluster-scoped type":       {targetOf("", "*"), clusterRole, false, false},
		"a Secret with no encryption": {unencrypted, idOf("Secret", "shop", "a"), false, false},
		"its own Namespace":           {targetOf("", "secrets"), idOf("Namespace", "", "shop"), false, true},
		"another Namespace":           {targetOf("", "*"), idOf("Namespace", "", "bank"), false, false},
		"a mirrored ClusterRole":      {whole, clusterRole, true, true},
		"a mirrored Namespace":        {whole, idOf("Namespace", "", "bank"), true, true},
		"a Secret with no namespace":  {whole, idOf("Secret", "", "a"), true, false},
		"an unselected ClusterRole":   {some, clusterRole, true, false},
		"an unselected Namespace":     {some, idOf("Namespace", "", "bank"), true, false},
		"its own, unselected":         {some, idOf("Namespace", "", "shop"), true, true},
		"a custom type":               {targetOf("", "*"), idOf("Limit", "shop", "a"), true, false},
		"a target that has stopped":   {stopped, idOf("Secret", "shop", "a"), true, false},
	} {
		t.Run(name, func(t *testing.T) {
			g, s := NewWithT(t), New()
			s.SetTarget(c.target)
			s.SetLacking([]manifest.ID{c.id})
			g.Expect(s.Mirrors(objects.KindOf(c.id), c.id.Namespace)).To(Equal(c.mirrors))
			round, _ := s.NextRound(time.Now())
			g.Expect(round != nil).To(Equal(c.isAsked))
			_, presence := s.Answer(c.id)
			g.Expect(presence).To(Equal(policy.Undecided))
		})
	}
}

func TestNamespacesThatLabelsSelectAreUndecidedUntilTheyAreListed(t *testing.T) {
	g, s, now := NewWithT(t), New(), time.Now()
	matcher, err := access.NewMatcher(&api.NamespaceMatcher{Selector: &metav1.LabelSelector{}})
	g.Expect(err).NotTo(HaveOccurred())
	target := targetOf("*", "secrets")
	target.Policy = rules.Policy{Provider: access.Decision{Level: access.AllNamespaces}, Target: &matcher}
	secret := idOf("Secret", "bank", "a")
	s.SetTarget(target)
	s.SetLacking([]manifest.ID{secret})
	g.Expect(s.Mirrors(objects.KindOf(secret), "gone")).To(BeTrue())

	round, _ := s.NextRound(now)
	g.Expect(round).To(Equal(&Round{listsNamespaces: true}))
	namespaces := &catalog.Type{Version: "v1", Kind: namespaceKind}
	round.namespaces = map[string]manifest.Labels{"bank": manifest.FromDocument(namespaces, manifest.Map{}, nil).Labels}
	s.Take(round, now)
	s.SetLacking([]manifest.ID{secret})
	g.Expect(s.Mirrors(objects.KindOf(secret), "gone")).To(BeFalse())
	round, _ = s.NextRound(now)
	g.Expect(round.ids).To(ConsistOf(secret))
}

func TestAQuestionIsRepeatedLessOftenWhileItsAnswerStays(t *testing.T) {
	g, s, now := NewWithT(t), New(), time.Now()
	id := idOf("ConfigMap", "shop", "a")
	s.SetTarget(targetOf("", "*"))
	s.SetLacking([]manifest.ID{id})
	answer := func(outlines map[manifest.ID]manifest.Map, want policy.Presence, pause time.Duration) *policy.Object {
		t.Helper()
		round, _ := s.NextRound(now)
		round.outlines = outlines
		s.Take(round, now)
		object, presence := s.Answer(id)
		g.Expect(presence).To(Equal(want))
		round, next := s.NextRound(now)
		g.Expect(round).To(BeNil())
		g.Expect(next.Sub(now)).To(Equal(pause))
		now = next
		return object
	}
	found := func() map[manifest.ID]manifest.Map {
		return map[manifest.ID]manifest.Map{id: {"apiVersion": "v1", "kind": "ConfigMap", "metadata": manifest.Map{}}}
	}
	answer(map[manifest.ID]manifest.Map{id: nil}, policy.Absent, firstRepeat)
	answer(map[manifest.ID]manifest.Map{id: nil}, policy.Absent, 2*firstRepeat)
	answer(nil, policy.Undecided, firstRepeat)
	first := answer(found(), policy.Found, firstRepeat)
	g.Expect(answer(found(), policy.Found, 2*firstRepeat)).To(BeIdenticalTo(first))

	s.SetTarget(targetOf("", "secrets"))
	_, presence := s.Answer(id)
	g.Expect(presence).To(Equal(policy.Undecided), "the target may no longer read it")
}

func TestOnlyTheKeysOfAnAnswerAreKept(t *testing.T) {
	live, err := manifest.Decode(`{apiVersion: v1, kind: Secret, data: {password: hunter2},
  metadata: {name: a, namespace: shop, labels: {app: api}, annotations: {copy: hunter2}}}`)
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outline(&unstructured.Unstructured{Object: live})).To(Equal(manifest.Map{
		"apiVersion": "v1", "kind": "Secret", "data": manifest.Map{"password": ""},
		"metadata": manifest.Map{"name": "a", "namespace": "shop", "labels": manifest.Map{"app": "api"}},
	}))
}
