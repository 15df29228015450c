//go:build interop

package e2e

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/engine/catalog"
)

const requiredAgentValues = "name: east, hub: {url: 'https://agents.example.com'}, token: " + plaintext + ", "

func TestInteropAgentChartRendersEveryValue(t *testing.T) {
	r := hubRelease(newScenario(t)).agent()
	// Other tests set these three.
	full := r.renderEveryValue("testdata/agent-chart-values.yaml", "token", "allResources", "read")
	r.Expect(full).NotTo(ContainSubstring(plaintext), "only a Secret may hold the proxy's password")
	objects, err := fleet.Objects(full)
	r.Expect(err).NotTo(HaveOccurred())
	for _, obj := range objects {
		r.expectAccepted(obj)
	}
}

func TestInteropAgentChartRefusesBadValues(t *testing.T) {
	const named = "name: east, hub: {url: 'https://agents.example.com'}, "
	const readPods = "read: [{apiGroups: [''], resources: [pods]}], "
	hubRelease(newScenario(t)).agent().expectRefused(map[string]string{
		"":                 "name is required",
		"name: East":       "name",
		"name: east":       "hub.url is required",
		"hubURL: anywhere": "hubURL",

		"name: east, hub: {url: 'http://agents.example.com'}":    "url",
		"name: east, hub: {url: 'https://HUB'}":                  "placeholder",
		"name: east, hub: {url: 'https://agents', ca: ./ca.crt}": "--set-file hub.ca",
		named: "needs token or tokenSecret.name",

		requiredAgentValues + "tokenSecret: {name: mine}":                   "not both",
		requiredAgentValues + "proxy: {url: 'a:" + plaintext + "@proxy'}":   "proxy.url must start with",
		requiredAgentValues + readPods + "allResources: true":               "cannot go with allResources",
		requiredAgentValues + "extraAPIGroups: ['']":                        "extraAPIGroups",
		requiredAgentValues + "extraAPIGroups: ['*']":                       "extraAPIGroups",
		requiredAgentValues + "authors: {enabled: false, url: 'https://a'}": "needs authors.enabled",
		requiredAgentValues + "authors: {port: 443}":                        "port",
		requiredAgentValues + "image: {repository: REGISTRY/backflow}":      "placeholder",
		requiredAgentValues + "extraArgs: [--allow-restore]":                "set allowRestore=true",
		requiredAgentValues + "probePort: 9443":                             "must differ",
	})
}

func TestInteropAgentChartReadsWhatJoinWould(t *testing.T) {
	r := hubRelease(newScenario(t)).agent()
	readRules := func(values string) []rbacv1.PolicyRule {
		t.Helper()
		objects, err := fleet.Objects(r.mustHelm("{"+requiredAgentValues+values+"}",
			"template", "reader", r.chart, "--dry-run=server", "--show-only=templates/rbac.yaml"))
		r.Expect(err).NotTo(HaveOccurred())
		var role rbacv1.ClusterRole
		for _, obj := range objects {
			if obj.GetKind() == "ClusterRole" {
				r.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &role)).To(Succeed())
			}
		}
		r.Expect(role.Rules).NotTo(BeEmpty())
		r.Expect(role.Rules[0]).To(Equal(rbacv1.PolicyRule{
			APIGroups:     []string{""},
			Resources:     []string{"namespaces"},
			ResourceNames: []string{"kube-system"},
			Verbs:         []string{"get"},
		}))
		r.Expect(role.Rules[1:]).To(HaveEach(HaveField("Verbs", ConsistOf("list", "watch"))))
		return role.Rules[1:]
	}
	rule := func(groups, resources types.GomegaMatcher) types.GomegaMatcher {
		return And(HaveField("APIGroups", groups), HaveField("Resources", resources))
	}

	_, coreTypes, err := catalog.DiscoverGroups(r.ctx, r.hub.Clientset.DiscoveryClient)
	r.Expect(err).NotTo(HaveOccurred())
	var coreButSecrets []string
	for _, coreType := range coreTypes {
		if coreType.Resource != "secrets" {
			coreButSecrets = append(coreButSecrets, coreType.Resource)
		}
	}
	namedGroups := And(
		ContainElements("apps", "backflow.dev", "later.example.com"),
		Not(ContainElement(BeElementOf("", "*"))),
	)
	r.Expect(readRules("extraAPIGroups: [later.example.com]")).To(ConsistOf(
		rule(ConsistOf(""), ConsistOf(coreButSecrets)),
		rule(namedGroups, ConsistOf("*")),
	))
	r.Expect(readRules("allResources: true")).To(ConsistOf(rule(ConsistOf("*"), ConsistOf("*"))))
	r.Expect(readRules("read: [{apiGroups: [apps], resources: [deployments]}]")).
		To(ConsistOf(rule(ConsistOf("apps"), ConsistOf("deployments"))))
}
