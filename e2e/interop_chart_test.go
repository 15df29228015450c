//go:build interop

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

func (r chartRelease) readFile(path string) string {
	r.t.Helper()
	data, err := os.ReadFile(path)
	r.Expect(err).NotTo(HaveOccurred())
	return string(data)
}

// renderEveryValue checks that each value is in the manual and has an effect, and returns what the values render.
// The values in excluded cannot go with those in the file.
func (r chartRelease) renderEveryValue(valuesFile string, excluded ...string) string {
	r.namespace(r.hub, r.installedIn, "")
	text := r.readFile(valuesFile)
	var defaults, values map[string]any
	r.Expect(yaml.Unmarshal([]byte(r.readFile(r.chart+"/values.yaml")), &defaults)).To(Succeed())
	r.Expect(yaml.Unmarshal([]byte(text), &values)).To(Succeed())
	r.mustHelm(text, "lint", "--strict", r.chart)
	full := r.mustHelm(text, "template", "hub", r.chart)
	manual := r.readFile("../docs/install.md") + r.readFile("../docs/monitoring.md")
	for key := range defaults {
		r.Expect(manual).To(ContainSubstring("`" + key))
		if slices.Contains(excluded, key) {
			continue
		}
		r.Expect(values).To(HaveKey(key))
		// Null would remove the default, so the default is written back.
		values[key], defaults[key] = defaults[key], values[key]
		without, _ := yaml.Marshal(values)
		out, _ := r.helm(string(without), "template", "hub", r.chart)
		r.Expect(out != full).To(BeTrue(), "%s has no effect", key)
		values[key] = defaults[key]
	}
	return full
}

// expectAccepted has the API server check an object, and store nothing.
func (r chartRelease) expectAccepted(obj *unstructured.Unstructured) {
	r.t.Helper()
	// The prefix keeps the name from clashing with another scenario's object.
	obj.SetName("chart-" + obj.GetName())
	r.Expect(r.hub.Create(r.ctx, obj, client.DryRunAll, client.FieldValidation("Strict"))).To(Succeed())
}

func (r chartRelease) expectRefused(messagesByValues map[string]string) {
	r.t.Helper()
	for values, want := range messagesByValues {
		out, err := r.helm("{"+values+"}", "template", r.chart)
		r.Expect(err).To(HaveOccurred(), values)
		r.Expect(out).To(And(ContainSubstring(want), Not(ContainSubstring(plaintext))), values)
	}
}

func TestInteropChartRendersEveryValue(t *testing.T) {
	r := hubRelease(newScenario(t))
	full := r.renderEveryValue("testdata/chart-values.yaml")
	objects, err := fleet.Objects(full)
	r.Expect(err).NotTo(HaveOccurred())
	var issued, foreign []string
	for _, obj := range objects {
		group := obj.GroupVersionKind().Group
		if group == "cert-manager.io" || group == "monitoring.coreos.com" {
			secret, _, _ := unstructured.NestedString(obj.Object, "spec", "secretName")
			issued = append(issued, secret)
			foreign = append(foreign, obj.GetKind())
			continue
		}
		r.expectAccepted(obj)
	}
	r.Expect(foreign).To(ContainElements("Issuer", "Certificate", "ServiceMonitor", "PrometheusRule"))
	r.Expect(issued).To(ContainElement("hub-backflow-route-prod"))
	for _, mounted := range regexp.MustCompile(`secretName: "(.+)"`).FindAllStringSubmatch(full, -1) {
		r.Expect(issued).To(ContainElement(mounted[1]))
	}
}

func TestInteropChartRefusesBadValues(t *testing.T) {
	r := hubRelease(newScenario(t))
	const audit = "audit: {enabled: true, secretName: tls}, "
	const sharedAuthors = "replicas: 2, authors: {enabled: true}, "
	r.expectRefused(map[string]string{
		"replica: 2":                 "replica",
		"replicas: 0":                "replicas",
		"defaultCommitter: Backflow": "defaultCommitter",
		"redis: {address: 'redis://valkey:6379'}":                   "address",
		audit + "replicas: 2":                                       "needs redis.address",
		"audit: {enabled: true}":                                    "set audit.secretName or certManager.enabled",
		"admission: {enabled: true}":                                "needs audit.enabled",
		audit + "admission: {enabled: true}":                        "set admission.secretName or certManager.enabled",
		audit + "admission: {enabled: true, secretName: tls}":       "needs admission.caBundle",
		audit + "certManager: {enabled: true, auditRoutes: [prod]}": "must trust the chart's CA",
		"defaultClusterProvider: {enabled: true}":                   "needs defaultClusterProvider.allowedNamespaces",
		"metrics: {enabled: false, alerts: {enabled: true}}":        "need metrics.enabled",
		"extraArgs: [--sharding]":                                   "set replicas and sharding instead",

		"agents: {enabled: true}":                     "set agents.secretName or certManager.enabled",
		"agents: {ingress: {enabled: true}}":          "needs agents.enabled and agents.ingress.host",
		"agents: {service: null}":                     "--reset-then-reuse-values",
		"authors: {url: 'https://hub.example.com'}":   "needs authors.enabled",
		"authors: {enabled: true, port: 9445}":        "another of the hub's listeners",
		"azureDevOpsAllowedURLs: {shop: [dev.azure]}": "azureDevOpsAllowedURLs",

		"ui: {ingress: {enabled: true}}":                                   "needs ui.enabled and ui.ingress.host",
		"ui: {enabled: true, oidc: null}":                                  "--reset-then-reuse-values",
		"ui: {url: 'https://example.com/history'}":                         "url",
		"ui: {enabled: true}, authors: {enabled: true, port: 8090}":        "the port of the page",
		"ui: {enabled: true, oidc: {issuerURL: 'https://a', clientID: a}}": "ui.url or an Ingress",

		sharedAuthors + withDefaultProvider:          "need redis.address",
		sharedAuthors + "admission: {enabled: true}": "need redis.address",
	})
}

// With --reuse-values, Helm gives the templates the earlier chart's defaults, and none of the new ones.
func TestInteropChartNeedsNoValueThatTheFirstReleaseLacked(t *testing.T) {
	r := hubRelease(newScenario(t))
	const released = "audit: {enabled: true, secretName: tls}\n"
	const without = released + "ui: null\ncache: null\nagents: null\nauthors: null\nazureDevOpsAllowedURLs: null" +
		"\nreports: null"
	r.Expect(r.mustHelm(without, "template", chartDir)).To(Equal(r.mustHelm(released, "template", chartDir)))
}

func TestInteropChartUsesOnlyMetricsThatExist(t *testing.T) {
	r := hubRelease(newScenario(t))
	var source strings.Builder
	r.Expect(filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// In a linked work tree .git is a file, and skipping a file would skip the rest of its folder.
		if entry.IsDir() && (path == "../e2e" || path == "../bin" || path == "../.git") {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			source.WriteString(r.readFile(path))
		}
		return nil
	})).To(Succeed())
	metric := regexp.MustCompile(`backflow_[a-z_]+`)
	exported := metric.FindAllString(source.String(), -1)
	files := []string{chartDir + "/files/alerts.yaml", chartDir + "/files/dashboard.json", "../docs/monitoring.md"}
	for _, file := range files {
		used := metric.FindAllString(r.readFile(file), -1)
		r.Expect(used).NotTo(BeEmpty())
		for _, name := range used {
			r.Expect(exported).To(ContainElement(strings.TrimSuffix(name, "_bucket")), file)
		}
	}
}

func TestInteropChartQueriesRunInPrometheus(t *testing.T) {
	r := hubRelease(newScenario(t))
	r.run("", nil, "promtool", "test", "rules", "testdata/alerts.yaml")

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	r.Expect(yaml.Unmarshal([]byte(r.readFile(chartDir+"/files/dashboard.json")), &dashboard)).To(Succeed())
	var rules []any
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			query := strings.ReplaceAll(target.Expr, "$__rate_interval", "5m")
			rules = append(rules, map[string]string{"record": "panel", "expr": query})
		}
	}
	r.Expect(rules).NotTo(BeEmpty())
	data, _ := yaml.Marshal(map[string]any{"groups": []any{map[string]any{"name": "dashboard", "rules": rules}}})
	path := filepath.Join(t.TempDir(), "rules.yaml")
	r.Expect(os.WriteFile(path, data, 0o600)).To(Succeed())
	r.run("", nil, "promtool", "check", "rules", "--lint=none", path)
}
