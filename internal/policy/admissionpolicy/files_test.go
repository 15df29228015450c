package admissionpolicy

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

const policyText = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: p}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  validations:
  - expression: object.spec.replicas < 3
`

const bindingText = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: b}
spec:
  policyName: p
  validationActions: [Deny]
`

func TestReadTakesEachFormOfAFile(t *testing.T) {
	both := bindingText + "---\n" + policyText
	asJSON := func(text string) string {
		data, err := yaml.YAMLToJSON([]byte(text))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return string(data)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(both)
	for name, texts := range map[string][]string{
		"no binding":      {policyText},
		"two files":       {bindingText, policyText},
		"a file twice":    {both, both},
		"empty documents": {"---\n# A comment.\n---\n" + both + "...\n---\n"},
		"CRLF and a BOM":  {"\ufeff" + strings.ReplaceAll("---\n"+both, "\n", "\r\n")},
		"UTF-16":          {utf16},
		"JSON values":     {asJSON(policyText) + "\n" + asJSON(bindingText)},
		"a List":          {`{"apiVersion": "v1", "kind": "List", "items": [` + asJSON(policyText) + `]}`},
		"an export":       {policyText + "status: {observedGeneration: 1, typeChecking: {}}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var files []File
			for _, text := range texts {
				files = append(files, File{"p.yaml", text})
			}
			set, err := Read(files)
			g := NewWithT(t)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(set.Policies).To(HaveLen(1))
			g.Expect(set.Policies[0].bindings).To(HaveLen(1))
		})
	}
}

func TestReadNamesAMistake(t *testing.T) {
	edited := func(old, replacement string) string { return strings.Replace(policyText, old, replacement, 1) }
	const withParams = policyText + "  paramKind: {apiVersion: v1, kind: ConfigMap}\n---\n"
	objectOf := func(kind string) string { return "{apiVersion: v1, kind: " + kind + ", metadata: {name: a}}" }
	var many strings.Builder
	for i := range maxPolicies + 1 {
		many.WriteString("---\n" + edited("name: p", "name: "+strings.Repeat("p", i+1)))
	}
	for want, text := range map[string]string{
		"p.yaml has no objects":                      "# Nothing yet.\n",
		"p.yaml has no ValidatingAdmissionPolicy":    objectOf("Namespace"),
		"p.yaml:10: ":                                policyText + "---\na: b: c\n",
		"p.yaml:9: the document is not a Kubernetes": policyText + "---\n- a\n",
		"lacks apiVersion, kind or metadata.name":    edited("metadata: {name: p}\n", ""),
		`unknown field "spec.validation"`:            edited("validations", "validation"),
		"spec.validations[0]: compilation failed":    edited("<", "<<<"),
		"must evaluate to bool":                      edited("object.spec.replicas < 3", "1 + 1"),
		"undeclared reference to 'params'":           edited("3", "params.max"),
		"spec.variables[0]":                          policyText + "  variables: [{name: v, expression: '1 +'}]",
		"spec.matchConditions[0]": policyText +
			"  variables: [{name: v, expression: 'true'}]\n  matchConditions: [{name: c, expression: variables.v}]",
		`operations[0]: Unsupported value: "create"`:    edited("CREATE", "create"),
		"resources[0]: Invalid value":                   edited("deployments", "Deployment"),
		"apiVersions: Required":                         edited("apiVersions: [v1], ", ""),
		"spec.failurePolicy: Unsupported":               policyText + "  failurePolicy: ignore",
		"its apiVersion must be":                        edited("k8s.io/v1", "k8s.io/v2"),
		"p.yaml:1 has another of that name":             policyText + "---\n" + edited("3", "4"),
		`no file has the policy "p"`:                    bindingText,
		"spec.validationActions: Required":              withParams + strings.Replace(bindingText, "Deny", "", 1),
		"needs a binding that names its params":         withParams,
		"parameterNotFoundAction: Required":             withParams + bindingText + "  paramRef: {name: a}",
		"a param must state its namespace":              withParams + objectOf("ConfigMap"),
		"Pod a: it is not a ValidatingAdmissionPolicy,": withParams + objectOf("Pod"),
		"the limit is 200":                              many.String(),
		"larger than 1 MiB":                             policyText + strings.Repeat("#", maxFileSize),
	} {
		t.Run(want, func(t *testing.T) {
			_, err := Read([]File{{"p.yaml", text}})
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
		})
	}
}
