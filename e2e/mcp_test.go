package e2e

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// The SDK's client fails on any line of standard output that is not of the protocol.
func TestAnAssistantReadsAMirror(t *testing.T) {
	s := newScenario(t)
	s.set("flags", "first")
	s.mirror("", "")
	s.awaitValue("flags", "first")

	var stderr strings.Builder
	// The flag that has no effect makes the command print a warning.
	command := exec.Command(world.binary, "mcp", "--target", s.ns+"/live", "--hub-kubeconfig", s.hub.KubeconfigPath,
		"--repo", s.repo.URL, "--ssh-config", "none")
	command.Env = []string{
		"HOME=" + t.TempDir(), "BACKFLOW_GIT_USERNAME=" + fleet.GitUser, "BACKFLOW_GIT_PASSWORD=" + world.Git.Password,
	}
	command.Stderr = &stderr
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(s.ctx, &mcp.CommandTransport{Command: command}, nil)
	s.Expect(err).NotTo(HaveOccurred(), stderr.String)
	t.Cleanup(func() { _ = session.Close() })
	ask := func(tool, arguments string) string {
		result, err := session.CallTool(s.ctx, &mcp.CallToolParams{
			Name: tool, Arguments: json.RawMessage(s.expand(arguments)),
		})
		s.Expect(err).NotTo(HaveOccurred())
		text := result.Content[0].(*mcp.TextContent).Text
		s.Expect(result.IsError).To(BeFalse(), text)
		return text
	}

	s.Expect(ask("list_changes", `{"name": "flags"}`)).To(ContainSubstring(`"cluster":"east","action":"created"`))
	s.Expect(ask("get_fleet", `{"hubNamespace": "$ns"}`)).To(ContainSubstring(`"clusters":[{"name":"east"`))
	s.set("flags", "second")
	s.Eventually(ask).WithArguments("get_object", `{"kind": "ConfigMap", "name": "flags"}`).
		Should(ContainSubstring(`-  value: first\n+  value: second\n`))

	s.Expect(ask("list_findings", `{}`)).To(ContainSubstring(`"checked":false`))
	s.put("PolicyCheck", "rules", "targetSelector: {}, checks: [{references: {}}]", "")
	s.Eventually(ask).WithArguments("list_findings", `{}`).Should(ContainSubstring(`"clusters":[{"cluster":"east"`))

	// Close ends the standard input, and fails unless the command then exits with the code 0.
	s.Expect(session.Close()).To(Succeed())
	s.Expect(stderr.String()).To(And(ContainSubstring("--ssh-config has no effect"), Not(ContainSubstring("Error"))))
}
