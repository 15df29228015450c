package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// canary stands in the failing object of each case, outside its name and its labels.
const canary = "hunter2"

// conformanceCase has the options of one check, and two objects that the check applies to.
type conformanceCase struct {
	options          Options
	passing, failing string
}

func conformanceCases() map[string]conformanceCase {
	return map[string]conformanceCase{
		CheckPodSecurity: {
			options: Options{PodSecurity: &PodSecurityOptions{Level: "restricted"}},
			passing: podWith(`containers: [{name: a, ` + restrictedContext + `}]`),
			failing: podWith(`hostPID: true, volumes: [{name: v, nfs: {}}, {name: w, hostPath: {}}],
			  containers: [{name: hunter2}, {name: b, ports: [{containerPort: 1}, {hostPort: 2}]}]`),
		},
		CheckPolicyRef: {
			options: Options{Policies: []File{{Text: policyWith(`validations: [{
			  expression: "object.spec.containers.all(c, c.name.size() < 3)",
			  messageExpression: "'too long: ' + object.spec.containers.map(c, c.name).join()"}]`)}}},
			passing: podWith(`containers: [{name: a}]`),
			failing: podWith(`containers: [{name: a}, {name: hunter2}]`),
		},
		CheckUpgrade: {
			options: Options{UpgradeTo: "1.25"},
			passing: `{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}}`,
			failing: `{apiVersion: batch/v1, kind: CronJob,
			  metadata: {name: a, annotations: {a: hunter2, backflow.dev/written-as: batch/v1beta1}}}`,
		},
		CheckReferences: {
			options: Options{References: true},
			passing: podWith(`serviceAccountName: default`),
			failing: podWith(`volumes: [{name: v, secret: {secretName: hunter2}}],
			  containers: [{name: a, envFrom: [{secretRef: {name: hunter2}}, {configMapRef: {name: b}}]}]`),
		},
		CheckImages: {
			options: Options{Images: &ImageOptions{AllowedRegistries: []string{"ghcr.io"}, ForbidLatest: true}},
			passing: podWith(`containers: [{name: a, image: "ghcr.io/a:1"}]`),
			failing: podWith(`containers: [{name: a, image: hunter2}, {name: b, image: "b:1"}]`),
		},
	}
}

func TestEveryCheckConforms(t *testing.T) {
	for name, c := range conformanceCases() {
		t.Run(name, func(t *testing.T) {
			checks := checksOf(t, c.options)
			NewWithT(t).Expect(checks).To(ConsistOf(WithTransform(Check.Name, Equal(name))))
			s := conformance{conformanceCase: c, checks: checks}
			t.Run("tells passing from failing", s.tellsPassingFromFailing)
			t.Run("is repeatable and changes nothing", s.isRepeatable)
			t.Run("keeps its keys through unrelated edits", s.keepsItsKeys)
			t.Run("neither shows nor passes a sensitive object", s.hidesValues)
			t.Run("survives any value in any field", s.survivesAnyValue)
		})
	}
}

type conformance struct {
	conformanceCase
	checks Checks
}

func (s conformance) judge(t *testing.T, o *Object) []Finding {
	return s.checks.Judge(t.Context(), o, testFolder{missing: NotInFolder})
}

// edited returns the failing object after an edit.
func (s conformance) edited(t *testing.T, sensitive bool, edit func(doc manifest.Map)) *Object {
	o := objectOf(t, s.failing)
	edit(o.Written())
	return NewObject(o.ID, o.Written(), sensitive)
}

func (s conformance) tellsPassingFromFailing(t *testing.T) {
	g := NewWithT(t)
	passing := objectOf(t, s.passing)
	g.Expect(s.checks.AppliesTo(passing.ID)).To(BeTrue())
	g.Expect(s.judge(t, passing)).To(BeEmpty())
	g.Expect(s.judge(t, objectOf(t, s.failing))).To(HaveEach(And(
		HaveField("Check", s.checks[0].Name()), HaveField("Result", Fail),
		HaveField("Rule", Not(BeEmpty())), HaveField("Field", Not(BeEmpty())), HaveField("Message", Not(BeEmpty())))))
}

func (s conformance) isRepeatable(t *testing.T) {
	g := NewWithT(t)
	o := objectOf(t, s.failing)
	results := make([][]Finding, 4)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = s.judge(t, o) })
	}
	group.Wait()
	untouched := objectOf(t, s.failing)
	g.Expect(o.Written()).To(Equal(untouched.Written()))
	g.Expect(results).To(HaveEach(Equal(s.judge(t, untouched))))
}

func (s conformance) keepsItsKeys(t *testing.T) {
	edited := s.edited(t, false, func(doc manifest.Map) {
		mapAt(doc, "metadata")["labels"] = manifest.Map{"unrelated": "edit"}
		eachValue(doc, func(value any, _ func(any)) {
			items, _ := value.([]any)
			slices.Reverse(items)
		})
	})
	NewWithT(t).Expect(keysOf(s.judge(t, edited))).To(Equal(keysOf(s.judge(t, objectOf(t, s.failing)))))
}

func (s conformance) hidesValues(t *testing.T) {
	g := NewWithT(t)
	g.Expect(s.failing).To(ContainSubstring(canary))
	findings := s.judge(t, s.edited(t, true, func(manifest.Map) {}))
	g.Expect(findings).NotTo(BeEmpty())
	g.Expect(fmt.Sprint(findings)).NotTo(ContainSubstring(canary))
}

// survivesAnyValue puts values of the wrong type, and a very long one, in each place. A person may edit a file in Git.
func (s conformance) survivesAnyValue(t *testing.T) {
	g := NewWithT(t)
	original := objectOf(t, s.failing)
	doc := original.Written()
	long := strings.Repeat("é", 2*maxMessageLength)
	eachValue(doc, func(value any, set func(any)) {
		for _, odd := range []any{nil, true, int64(-1), long, []any{nil, []any{}}, manifest.Map{"": nil}} {
			set(odd)
			for _, f := range s.judge(t, NewObject(original.ID, runtime.DeepCopyJSON(doc), false)) {
				g.Expect(f.Result).To(BeElementOf(Fail, Unknown))
				g.Expect(len(f.Message)).To(And(BeNumerically(">", 0), BeNumerically("<=", maxMessageLength)))
				g.Expect(max(len(f.Rule), len(f.Subject), len(f.Field))).To(BeNumerically("<=", maxNameLength))
			}
		}
		set(value)
	})
}

// eachValue calls do for each value below a node, with a function that replaces it.
func eachValue(node any, do func(value any, set func(any))) {
	switch node := node.(type) {
	case manifest.Map:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			do(node[key], func(value any) { node[key] = value })
			eachValue(node[key], do)
		}
	case []any:
		for i := range node {
			do(node[i], func(value any) { node[i] = value })
			eachValue(node[i], do)
		}
	}
}

func keysOf(findings []Finding) (keys []string) {
	for _, f := range findings {
		keys = append(keys, f.Key())
	}
	return keys
}
