//go:build interop

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// The chart store has a subchart, hooks and the CRD trinkets.store.example.com. A release NAME has a Deployment, a
// Service and a Trinket of that name, the Secret NAME-db, and the ConfigMaps NAME-settings, NAME-cache and NAME-hook.
// Only 1.2.0 has the ConfigMap NAME-legacy, and only 1.3.0 has NAME-search. An uninstall leaves NAME-farewell.
const (
	store12 = "testdata/charts/store-1.2.0"
	store13 = "testdata/charts/store-1.3.0"
)

// withHelm3And4 runs a subtest for each major version of Helm. The subtest decides whether it is parallel.
func withHelm3And4(t *testing.T, test func(t *testing.T, program string)) {
	for version, program := range map[string]string{"3": "helm3", "4": "helm"} {
		t.Run(version, func(t *testing.T) { test(t, program) })
	}
}

// helmCLI runs Helm in one namespace of one cluster, with home folders of its own.
type helmCLI struct {
	s         *scenario
	program   string
	namespace string
	env       []string
}

// helmAs returns the program helm or helm3, as a user of a cluster, in the scenario's namespace.
func (s *scenario) helmAs(program string, cluster *fleet.Cluster, user string) helmCLI {
	s.t.Helper()
	home := s.t.TempDir()
	kubeconfig := filepath.Join(home, "kubeconfig")
	s.Expect(os.WriteFile(kubeconfig, cluster.Kubeconfig(cluster.Token(user)), 0o600)).To(Succeed())
	return helmCLI{s: s, program: s.command(program), namespace: s.ns, env: []string{
		"HOME=" + home,
		"KUBECONFIG=" + kubeconfig,
		"HELM_CACHE_HOME=" + filepath.Join(home, "cache"),
		"HELM_CONFIG_HOME=" + filepath.Join(home, "config"),
		"HELM_DATA_HOME=" + filepath.Join(home, "data"),
	}}
}

// in returns the same Helm for another namespace.
func (h helmCLI) in(namespace string) helmCLI {
	h.namespace = namespace
	return h
}

// try returns what Helm prints. The error has its messages.
func (h helmCLI) try(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(h.s.ctx, h.program, append([]string{"--namespace", h.namespace}, args...)...)
	cmd.Env, cmd.Stderr = h.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %v: %w: %s", filepath.Base(h.program), args, err, &stderr)
	}
	return string(out), err
}

// run is try for a command that must succeed.
func (h helmCLI) run(args ...string) string {
	h.s.t.Helper()
	out, err := h.try(args...)
	h.s.Expect(err).NotTo(HaveOccurred())
	return out
}
