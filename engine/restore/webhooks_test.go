package restore

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// createOf takes a name as objectNamed does, and YAML with the object's other fields.
func createOf(g *WithT, fullName, fields string) *Step {
	s := stepFor(Create, fullName)
	s.typ = &catalog.Type{Group: s.ID.Group, Version: "v1", Kind: s.ID.Kind, Resource: strings.ToLower(s.ID.Kind) + "s"}
	doc, err := manifest.Decode(fields)
	g.Expect(err).NotTo(HaveOccurred())
	for key, value := range doc {
		contentOf(s.Ours)[key] = value
	}
	return s
}

// configurationOf takes each webhook as the fields of its one rule, and perhaps after a semicolon its other fields.
func configurationOf(g *WithT, name string, hooks ...string) *Step {
	for i, hook := range hooks {
		rule, others, _ := strings.Cut(hook, ";")
		hooks[i] = fmt.Sprintf("{rules: [{operations: [CREATE], %s}], %s}", rule, others)
	}
	const kind = "ValidatingWebhookConfiguration.admissionregistration.k8s.io "
	return createOf(g, kind+name, "webhooks: ["+strings.Join(hooks, ",")+"]")
}

func TestACustomResourceComesAfterItsOperatorsWebhooks(t *testing.T) {
	g := NewWithT(t)
	const everything = `apiGroups: ["*"], resources: ["*"]`
	updated := createOf(g, "Widget.a.test shop/updated", "")
	updated.Action = Update
	steps := []*Step{
		createOf(g, "Policy.policy.test policy", ""),
		configurationOf(g, "for-all", everything, "apiGroups: [policy.test, certs.test], resources: ['*']"),
		configurationOf(g, "for-pods", `apiGroups: [""], resources: [pods]`),
		createOf(g, "Widget.a.test shop/widget", ""),
		createOf(g, "Certificate.certs.test shop/certificate", ""),
		configurationOf(g, "for-certificates", "apiGroups: [certs.test], resources: ['*/*']"),
		configurationOf(g, "for-widgets", "apiGroups: ['*'], resources: [widgets]",
			everything+"; failurePolicy: Ignore"),
		createOf(g, "Gadget.a.test shop/unnamed", ""),
		updated,
		createOf(g, "Deployment.apps shop/operator", ""),
	}
	stagesWith := func(options Options) (stages []string) {
		for _, stage := range splitStages(orderSteps(slices.Clone(steps), options)) {
			var names []string
			for _, s := range stage {
				names = append(names, s.ID.Name)
			}
			stages = append(stages, strings.Join(names, " "))
		}
		return stages
	}
	g.Expect(stagesWith(Options{AwaitOperators: true})).To(Equal([]string{
		"unnamed updated operator", "for-certificates for-widgets", "widget certificate", "for-all for-pods", "policy",
	}))
	g.Expect(stagesWith(Options{})).To(Equal([]string{
		"policy widget certificate unnamed updated operator", "for-all for-pods for-certificates for-widgets",
	}))
}

func TestWhichWebhookBlocksItsOwnPods(t *testing.T) {
	const (
		pods    = `apiGroups: [""], resources: [pods]; `
		service = "clientConfig: {service: {namespace: ops, name: hook}}, "
	)
	for hook, want := range map[string]bool{
		pods + service: true,
		`apiGroups: ["*"], resources: ["*"]; ` + service:                                      true,
		pods + service + "objectSelector: {matchLabels: {app: operator}}":                     true,
		pods + service + "objectSelector: {matchLabels: {inject: 'true'}}":                    false,
		pods + service + "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: a}}": false,
		pods + service + "failurePolicy: Ignore":                                              false,
		pods + "clientConfig: {url: 'https://a.test'}":                                        false,
		pods + "clientConfig: {service: {namespace: ops, name: other}}":                       false,
		`apiGroups: [a.test], resources: ["*"]; ` + service:                                   false,
	} {
		g := NewWithT(t)
		inFolder := []*objects.Object{createOf(g, "Service ops/hook", "spec: {selector: {app: operator}}").Ours}
		steps := []*Step{
			createOf(g, "Deployment.apps ops/other", "spec: {template: {metadata: {labels: {app: other}}}}"),
			createOf(g, "Deployment.apps ops/off",
				"spec: {replicas: 0, template: {metadata: {labels: {app: operator}}}}"),
			createOf(g, "Deployment.apps ops/operator", "spec: {template: {metadata: {labels: {app: operator}}}}"),
		}
		parsed := webhooksOf(configurationOf(g, "a", hook))[0]
		b := backendOf(parsed, inFolder, steps)
		g.Expect(b != nil && b.workload.Name == "operator" && b.isBlockedBy(parsed)).To(Equal(want), hook)
	}
}

func TestOnlyAWebhookThatGaveNoAnswerIsAwaited(t *testing.T) {
	g := NewWithT(t)
	failed := apierrors.NewInternalError(errors.New(`failed calling webhook "a.test": failed to call webhook: EOF`))
	g.Expect(unansweredWebhook(failed)).To(Equal("the webhook a.test"))
	g.Expect(unansweredWebhook(handoverError{failed})).To(BeEmpty())
	g.Expect(unansweredWebhook(nil)).To(BeEmpty())

	const conversion = "conversion webhook for a.test/v2, Kind=Widget failed: "
	g.Expect(unansweredWebhook(errors.New(conversion + `Post "https://a.test": connection refused`))).
		To(Equal("the conversion webhook of Widget"))
	g.Expect(unansweredWebhook(errors.New(conversion + "the size has no unit"))).To(BeEmpty())

	// A webhook chooses the code and the words of its refusal.
	denied := apierrors.NewServiceUnavailable(`admission webhook "b.test" denied the request: ` + failed.Error())
	g.Expect(unansweredWebhook(denied)).To(BeEmpty())
	g.Expect(isTransient(denied)).To(BeFalse())
}
