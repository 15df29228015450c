package policy

import (
	"flag"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
)

// Some of the API server's packages register flags and metrics, or log, as soon as they are linked.
func TestPoliciesAddNoFlagsMetricsOrLogLines(t *testing.T) {
	g := NewWithT(t)
	var logged strings.Builder
	defer klog.CaptureState().Restore()
	klog.LogToStderr(false)
	klog.SetOutput(&logged)

	checks := checksOf(t, Options{Policies: []File{{Text: policyWith(`
	  matchConditions: [{name: c, expression: "object.kind == 'Deployment' || object.nothing == 1"}],
	  validations: [{expression: "false", messageExpression: "'a' + object.nothing"}]`)}}})
	for _, text := range []string{threeReplicas, podWith("")} {
		g.Expect(checks.Judge(t.Context(), objectOf(t, text), folderOf(t))).To(HaveLen(1))
	}

	klog.Flush()
	g.Expect(logged.String()).To(BeEmpty())
	flag.VisitAll(func(f *flag.Flag) { g.Expect(f.Name).To(MatchRegexp(`^(test\.|kubeconfig$)`)) })
	g.Expect(pflag.CommandLine.HasFlags()).To(BeFalse())
	for _, registry := range []prometheus.Gatherer{ctrlmetrics.Registry, prometheus.DefaultGatherer} {
		families, err := registry.Gather()
		g.Expect(err).NotTo(HaveOccurred())
		for _, family := range families {
			g.Expect(family.GetName()).To(MatchRegexp("^(go|process)_"))
		}
	}
}
