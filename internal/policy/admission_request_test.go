package policy

import (
	"fmt"
	"strings"
	"testing"
)

// refusing returns a policy that refuses all that it matches.
func refusing(constraints string) string {
	if !strings.Contains(constraints, "resourceRules") {
		constraints += ", resourceRules: [" + anyResource + "]"
	}
	return policyWith(validating("false") + ", matchConstraints: {" + constraints + "}")
}

func ruleFor(group, version, resource, operation string) string {
	return fmt.Sprintf("resourceRules: [{apiGroups: [%q], apiVersions: [%q], resources: [%q], operations: [%q]}]",
		group, version, resource, operation)
}

func TestWhatAPolicyMatches(t *testing.T) {
	const (
		gateway = `{apiVersion: x.io/v1, kind: Gateway, metadata: {name: a, namespace: shop}}`
		crd     = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gates.x.io},
		  spec: {group: x.io, scope: Namespaced, names: {kind: Gateway, plural: gates},
		  versions: [{name: v1, served: true}, {name: v2, served: true}, {name: v0, served: false}]}}`
		autoscaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a, namespace: shop}}`
	)
	none, withCRD := folderOf(t), folderOf(t, crd)
	forV1 := ruleFor("autoscaling", "v1", "*", "*")
	runAdmissionCases(t, []admissionCase{
		{"its resource", refusing(ruleFor("apps", "v1", "deployments", "CREATE")), threeReplicas, none, "Fail"},
		{"another resource", refusing(ruleFor("apps", "v1", "daemonsets", "CREATE")), threeReplicas, none, ""},
		{"a subresource", refusing(ruleFor("apps", "v1", "deployments/scale", "*")), threeReplicas, none, ""},
		{"only updates", refusing(ruleFor("apps", "v1", "deployments", "UPDATE")), threeReplicas, none, "Fail"},
		{"only deletes", refusing(ruleFor("apps", "v1", "deployments", "DELETE")), threeReplicas, none, ""},
		{"a removed version", refusing(ruleFor("apps", "v1beta1", "deployments", "*")), threeReplicas, none, ""},
		{"an equivalent version", refusing(forV1), autoscaler, none, "Unknown .*only an API server can convert"},
		{"the exact version", refusing("matchPolicy: Exact, " + forV1), autoscaler, none, ""},
		{"an exclusion", refusing("excludeResourceRules: [" + anyResource + "]"), threeReplicas, none, ""},
		{"its labels", refusing("objectSelector: {matchLabels: {a: b}}"), threeReplicas, none, "Fail"},
		{"other labels", refusing("objectSelector: {matchLabels: {a: c}}"), threeReplicas, none, ""},
		{
			"a binding for other labels",
			policyWith(validating("false")) +
				policyBindingWith("matchResources: {objectSelector: {matchLabels: {a: c}}}"),
			threeReplicas, none, "",
		},
		{"a policy", policyWith(validating("false")), policyWith(validating("true")), none, ""},
		{
			"a Helm release", policyWith(validating("false")),
			`{apiVersion: backflow.dev/v1alpha1, kind: HelmRelease, metadata: {name: a, namespace: shop}}`, none, "",
		},
		{"a custom plural", refusing(ruleFor("x.io", "v1", "gateways", "*")), gateway, none, "Fail"},
		{"the plural of its CRD", refusing(ruleFor("x.io", "v1", "gates", "*")), gateway, withCRD, "Fail"},
		{"another version with no CRD", refusing(ruleFor("x.io", "v2", "*", "*")), gateway, none, "Unknown"},
		{"another version of its CRD", refusing(ruleFor("x.io", "v2", "*", "*")), gateway, withCRD, "Fail"},
		{"one that is not served", refusing(ruleFor("x.io", "v0", "*", "*")), gateway, withCRD, ""},
	})
}

func TestAPolicyAndTheNamespace(t *testing.T) {
	const shop = `{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: prod}}}`
	unplaced := strings.Replace(threeReplicas, "namespace: shop, ", "", 1)
	mirrored, missing := folderOf(t, shop), testFolder{missing: NotMirrored}
	selecting := func(labels string) string { return refusing("namespaceSelector: {matchLabels: {" + labels + "}}") }
	reading := func(expression string) string { return policyWith(validating(expression)) }
	const name = "kubernetes.io/metadata.name: "
	runAdmissionCases(t, []admissionCase{
		{"its labels", selecting("env: prod, " + name + "shop"), threeReplicas, mirrored, "Fail"},
		{"other labels", selecting("env: test"), threeReplicas, mirrored, ""},
		{"unknown labels", selecting("env: prod"), threeReplicas, missing, "Unknown .*mirror namespaces"},
		{"its name needs no file", selecting(name + "shop"), threeReplicas, missing, "Fail"},
		{"nor does another name", selecting("env: prod, " + name + "yard"), threeReplicas, missing, ""},
		{"the Namespace itself", selecting("env: prod"), shop, missing, "Fail"},
		{"another Namespace", selecting("env: test"), shop, missing, ""},
		{"a file with no namespace", selecting(name + "shop"), unplaced, mirrored, "Unknown .*does not state"},
		{"namespaceObject", reading("namespaceObject.metadata.labels.env == 'prod'"), threeReplicas, mirrored, ""},
		{"a missing one", reading("has(namespaceObject.metadata.labels)"), threeReplicas, missing, "Unknown"},
		{"the name of a missing one", reading("namespaceObject.metadata.name == 'shop'"), threeReplicas, missing, ""},
		{"that of a cluster-scoped object", reading("namespaceObject == null"), shop, mirrored, ""},
		{"an unstated one", reading("object.metadata.namespace != 'default'"), unplaced, mirrored, "Unknown"},
	})
}

func TestAPolicyAndWhatTheServerAdds(t *testing.T) {
	objectWith := func(kind, spec string) string {
		return "{apiVersion: v1, kind: " + kind + ", metadata: {name: a, namespace: shop}, spec: {" + spec + "}}"
	}
	none, fast := folderOf(t), folderOf(t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass,
	  metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}`)
	isFast := policyWith(validating("object.spec.?storageClassName.orValue('') == 'fast'"))
	highPorts := policyWith(validating("object.spec.ports.all(p, !has(p.nodePort) || p.nodePort > 31000)"))
	const claim = "PersistentVolumeClaim"
	runAdmissionCases(t, []admissionCase{
		{"a default class", isFast, objectWith(claim, ""), fast, ""},
		{"no default class", isFast, objectWith(claim, ""), none, "Fail"},
		{"a chosen class", isFast, objectWith(claim, "storageClassName: ''"), fast, "Fail"},
		{"no node port", highPorts, objectWith("Service", "ports: [{port: 80}]"), none, ""},
		{"an allocated one", highPorts, objectWith("Service", "type: NodePort, ports: [{port: 80}]"), none, "Unknown"},
		{"a chosen one", highPorts, objectWith("Service", "type: NodePort, ports: [{nodePort: 30001}]"), none, "Fail"},
	})
}

func TestAPolicysParams(t *testing.T) {
	limit := func(namespace, name string, most int) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, "+
			"metadata: {name: %s, namespace: %s, labels: {limit: replicas}}, data: {max: '%d'}}\n",
			name, namespace, most)
	}
	const check = `validations: [{expression: "object.spec.replicas <= int(params.data.max)",
	  messageExpression: "'over ' + params.metadata.name"}]`
	bound := func(ref string) string {
		return policyWith("paramKind: {apiVersion: v1, kind: ConfigMap}, "+check) +
			policyBindingWith("paramRef: {"+ref+"}")
	}
	byName := bound("name: a, parameterNotFoundAction: Deny")
	bySelector := bound("selector: {matchLabels: {limit: replicas}}, parameterNotFoundAction: Deny")
	custom := strings.Replace(byName, "v1, kind: ConfigMap", "x.io/v1, kind: Limit", 1)
	const customLimit = "---\n{apiVersion: x.io/v1, kind: Limit, metadata: {name: a}, data: {max: 1}}\n"
	notMirrored, low := testFolder{missing: NotMirrored}, folderOf(t, limit("shop", "a", 1))
	runAdmissionCases(t, []admissionCase{
		{"in the object's namespace", byName, threeReplicas, low, "Fail spec.replicas: over a"},
		{"beside the policy", byName + limit("shop", "a", 1), threeReplicas, notMirrored, "Fail .*over a"},
		{"that one comes first", byName + limit("shop", "a", 5), threeReplicas, low, ""},
		{"also by selector", bySelector + limit("shop", "a", 5), threeReplicas, low, ""},
		{"each that is selected", bySelector + limit("shop", "b", 5), threeReplicas, low, "Fail .*over a"},
		{
			"in another namespace", bound("name: a, namespace: yard, parameterNotFoundAction: Deny"), threeReplicas,
			folderOf(t, limit("shop", "a", 1), limit("yard", "a", 5)), "",
		},
		{"missing", byName, threeReplicas, folderOf(t), "Fail : there is no param ConfigMap shop/a"},
		{"none selected", bySelector, threeReplicas, folderOf(t), "Fail : there is no param"},
		{"missing and optional", bound("name: a, parameterNotFoundAction: Allow"), threeReplicas, folderOf(t), ""},
		{"not mirrored", bound("name: a, parameterNotFoundAction: Allow"), threeReplicas, notMirrored, "Unknown"},
		{"undecided", bySelector, threeReplicas, testFolder{missing: Undecided}, "Unknown"},
		{"of a custom kind", custom + customLimit, threeReplicas, notMirrored, "Fail .*over a"},
		{
			"in another version", custom + strings.Replace(customLimit, "v1", "v2", 1), threeReplicas, notMirrored,
			"Unknown .*convert",
		},
		{
			"for a cluster-scoped object", byName, `{apiVersion: v1, kind: Node, metadata: {name: a}}`, low,
			"Fail : paramRef has no namespace",
		},
	})
}
