package policy

import (
	"context"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const anyResource = `{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: ["*"]}`

// policyWith returns the policy p, which matches everything unless its spec says otherwise.
func policyWith(spec string) string {
	if !strings.Contains(spec, "matchConstraints") {
		spec += ", matchConstraints: {resourceRules: [" + anyResource + "]}"
	}
	return "---\n{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: p}, " +
		"spec: {" + spec + "}}\n"
}

func policyBindingWith(spec string) string {
	return "---\n{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, " +
		"metadata: {name: b}, spec: {policyName: p, validationActions: [Deny], " + spec + "}}\n"
}

func validating(expression string) string {
	return fmt.Sprintf("validations: [{expression: %q}]", expression)
}

// admissionCase expects no finding, or one that matches a pattern over "Result field: message".
type admissionCase struct {
	name, policy, object string
	folder               testFolder
	want                 string
}

func runAdmissionCases(t *testing.T, cases []admissionCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			checks := checksOf(t, Options{Policies: []File{{Name: "p.yaml", Text: c.policy}}})
			var got []string
			for _, f := range checks.Judge(t.Context(), objectOf(t, c.object), c.folder) {
				got = append(got, fmt.Sprintf("%s %s: %s", f.Result, f.Field, f.Message))
			}
			g := NewWithT(t)
			if c.want == "" {
				g.Expect(got).To(BeEmpty())
			} else {
				g.Expect(got).To(ConsistOf(MatchRegexp("^" + c.want)))
			}
			g.Expect(fmt.Sprint(got)).NotTo(Or(ContainSubstring(canary), ContainSubstring("***")))
		})
	}
}

const threeReplicas = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: api, namespace: shop, labels: {a: b}},
  spec: {replicas: 3, template: {spec: {containers: [{name: a, image: "a:1"}]}}}}`

func TestAPolicysExpressions(t *testing.T) {
	const tooMany = `validations: [{expression: "object.spec.replicas < 3"`
	// Each comparison costs the product of the lists' sizes.
	const costly = "[1, 2].all(i, sets.intersects(lists.range(900), lists.range(900)))"
	var cases []admissionCase
	for _, c := range []struct{ name, spec, want string }{
		{"it holds", validating("object.spec.replicas == 3"), ""},
		{"it does not", tooMany + "}]", "Fail spec.replicas: failed expression: object.spec.replicas < 3$"},
		{"a message", tooMany + ", message: too many}]", "Fail spec.replicas: too many$"},
		{"a computed message", tooMany + `, messageExpression: "string(object.spec.replicas)"}]`, "Fail .*: 3$"},
		{"a default", validating("object.spec.template.spec.containers[0].imagePullPolicy == 'IfNotPresent'"), ""},
		{
			"a variable", validating("has(variables.pod.nodeName)") + `, variables: [{name: pod,
			  expression: "object.kind == 'Pod' ? object.spec : object.spec.template.spec"}]`,
			"Fail spec.template.spec:",
		},
		{"a dotted key", validating("object.metadata.?labels[?'x.io'].hasValue()"), `Fail metadata.labels\[x.io\]:`},
		{"an error", validating("object.spec.nothing == 1"), "Fail spec.nothing: .*no such key: nothing.*refuses"},
		{"an ignored error", "failurePolicy: Ignore, " + validating("object.spec.nothing == 1"), "Unknown .*admits"},
		{"too costly", validating(costly), "Unknown .*cost limit"},
		{"a condition that does not hold", `matchConditions: [{name: c, expression: "false"}], ` + tooMany + "}]", ""},
		{
			"an ignored error in a condition",
			`failurePolicy: Ignore, matchConditions: [{name: c, expression: "object.x == 1"}], ` + validating("true"),
			"Unknown .*no such key",
		},
		{"a failed annotation", `auditAnnotations: [{key: k, valueExpression: "string(object.x)"}]`, "Fail .*no such"},
		{"an annotation of the user", `auditAnnotations: [{key: k, valueExpression: request.userInfo.username}]`, ""},

		{"the request", validating("request.name == 'api' && request.resource.resource == 'deployments'"), ""},
		{"the user decides", validating("request.userInfo.username == 'alice'"), "Unknown .*who makes the request"},
		{"the user does not", validating("request.userInfo.username == 'alice' || object.spec.replicas == 3"), ""},
		{"nor saves it", validating("'ops' in request.userInfo.groups && object.spec.replicas < 3"), "Fail"},
		{"the authorizer", validating("authorizer.group('').resource('pods').check('get').allowed()"), "Unknown .*who"},
		{"its shorthand", validating("authorizer.requestResource.check('get').allowed()"), "Unknown .*who"},
		{
			"the user through a variable", `variables: [{name: u, expression: request.userInfo}], ` +
				validating("has(variables.u.uid)"), "Unknown .*who",
		},
		{
			"a condition on the user, and it passes anyway",
			`matchConditions: [{name: c, expression: "request.userInfo.uid != '1'"}], ` + validating("true"), "",
		},
		{
			"a condition on the user", `matchConditions: [{name: c, expression: "request.userInfo.uid != '1'"}], ` +
				tooMany + "}]", "Unknown spec.replicas: whether the policy applies depends on who",
		},
		{"a field of the server", validating("object.metadata.uid != ''"), "Unknown .*the API server sets"},
		{"an immutable field", validating("oldObject == null || oldObject.spec == object.spec"), ""},
		{"a rule for updates", validating("request.operation != 'UPDATE' || object.spec.replicas < 3"), "Fail"},
	} {
		cases = append(cases, admissionCase{c.name, policyWith(c.spec), threeReplicas, folderOf(t), c.want})
	}
	runAdmissionCases(t, cases)
}

func TestAPolicyOnASensitiveObject(t *testing.T) {
	const secret = `{apiVersion: v1, kind: Secret, type: Opaque, data: {a: hunter2}, stringData: {b: hunter2},
	  metadata: {name: s, namespace: shop, labels: {team: x}, annotations: {note: hunter2}}}`
	const needsValue = "Unknown .*a value of a sensitive object"
	var cases []admissionCase
	for expression, want := range map[string]string{
		"object.type == 'Opaque' && object.metadata.labels.team == 'x'":     "",
		"has(object.data.a) && 'b' in object.data && size(object.data) > 1": "",
		"object.data.all(key, key.size() == 1) && object != null":           "",
		"object.?data.orValue({})[?'a'].hasValue()":                         "",
		"!has(object.data.c) || object.data.c == ''":                        "",
		"has(object.metadata.annotations.owner)":                            "Fail .*: failed expression",
		"object.data.c == ''":                                               "Fail .*not shown",
		"object.data.a.size() > 1":                                          needsValue,
		"object.data.b != ''":                                               needsValue,
		"object.metadata.annotations['note'] != ''":                         needsValue,
		"object.data.all(key, object.data[key] != '')":                      needsValue,
		"object.data.all(key, value, value != '')":                          needsValue,
		"{'a': 'x', 'b': 'y'} != object.data":                               needsValue,
		"[object].all(o, o.data.a != '')":                                   needsValue,
		"dyn(.object).data.a != ''":                                         needsValue,
		"oldObject == null || oldObject.data.a != ''":                       needsValue,
	} {
		cases = append(cases, admissionCase{expression, policyWith(validating(expression)), secret, folderOf(t), want})
	}
	runAdmissionCases(t, append(cases, []admissionCase{
		{
			"a computed message", policyWith(`validations: [{expression: "false", message: fixed,
			  messageExpression: "'a is ' + object.data.a"}]`), secret, folderOf(t), "Fail : fixed$",
		},
		{
			"a variable",
			policyWith(`variables: [{name: v, expression: object.data}], ` + validating("variables.v.a != ''")),
			secret, folderOf(t), needsValue,
		},
		{
			"a param", policyWith("paramKind: {apiVersion: v1, kind: Secret}, "+validating("params.data.a != ''")) +
				policyBindingWith("paramRef: {name: s, parameterNotFoundAction: Deny}"),
			threeReplicas, folderOf(t, secret), needsValue,
		},
	}...))
}

// Each call that is refused would take minutes or gigabytes.
func TestOneCostlyCallIsRefusedBeforeItRuns(t *testing.T) {
	long := `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop},
	  data: {huge: "1e-999999999", text: ` + strings.Repeat("a", 200_000) + `}}`
	const copies = "lists.range(5000).map(i, object.data.text)"
	var cases []admissionCase
	for costly, ordinary := range map[string]string{
		"isQuantity(object.data.huge)":                            "isQuantity('1e3') && !isQuantity(object.data.text)",
		"quantity('1e999999999').isGreaterThan(quantity('1'))":    "quantity('1Gi').isGreaterThan(quantity('1G'))",
		"object.data.text.replace('a', object.data.text) != ''":   "'aba'.replace('a', 'cc', 1) == 'ccba'",
		copies + ".join() != ''":                                  "['a', 'b'].join('-') == 'a-b'",
		"'%s'.format([" + copies + "]) != ''":                     "'%s is %d'.format(['a', 1]) == 'a is 1'",
		"sets.contains(lists.range(400000), lists.range(400000))": "sets.contains([1, 2], [2])",
		"lists.range(400000).distinct().size() > 0":               "[[2, 2], [1]].flatten().distinct() == [2, 1]",
	} {
		cases = append(cases,
			admissionCase{costly, policyWith(validating(costly)), long, folderOf(t), "Unknown .*cost limit"},
			admissionCase{ordinary, policyWith(validating(ordinary)), long, folderOf(t), ""})
	}
	runAdmissionCases(t, cases)
}

func TestAPolicyStopsWithItsContext(t *testing.T) {
	checks := checksOf(t, Options{Policies: []File{{
		Text: policyWith(validating("lists.range(500).all(i, i >= 0)")),
	}}})
	ctx, cancel := context.WithCancel(t.Context())
	g := NewWithT(t)
	g.Expect(checks.Judge(ctx, objectOf(t, threeReplicas), folderOf(t))).To(BeEmpty())
	cancel()
	g.Expect(checks.Judge(ctx, objectOf(t, threeReplicas), folderOf(t))).
		To(ConsistOf(HaveField("Message", ContainSubstring("interrupted"))))
}
