//go:build interop

package e2e

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/authorhook"
)

// agentsHost is the hub's Service for agents.
const agentsHost = "backflow-agents." + releaseNamespace + ".svc"

// TestInteropHelmAgent has both charts on one cluster, which the hub mirrors through the agent and as its own.
func TestInteropHelmAgent(t *testing.T) {
	t.Parallel()
	hub := newRoutedRelease(t, fleet.ClusterOptions{Name: "edge", Controllers: true})
	agent := hub.agent()
	values, caFile := hub.agentListenerValues()
	notes := hub.upgrade(values + withDefaultProvider + "authors: {enabled: true, port: 10250}")
	hub.Expect(notes).To(ContainSubstring("backflow token create"))
	hub.expectRestricted()
	hubPod := hub.startPod()

	// Only the proxy knows the hub's name.
	proxy := httptest.NewServer(hub.services)
	defer proxy.Close()
	agent.installAsPrinted("https://"+agentsHost, "--set-file hub.ca="+caFile+" --set proxy.url="+proxy.URL)
	agent.expectRestricted()
	agentPod := agent.startPod()

	hub.mirror("", "")
	hub.target("own", "clusterProviderRef: null")
	hub.rule("own", "{resources: [configmaps]}")
	hub.awaitReady("WatchRule", "own")
	hub.expectAuthor(fleet.Alice, map[string]string{"live": "edge", "own": "default"})

	// The key outlives the Pod and the token.
	agent.stopPod(agentPod)
	agent.mustHelm("token: ''", "upgrade", agent.name, agent.chart, "--reuse-values")
	agent.Expect(agent.secretData(agent.name)).NotTo(HaveKey("token"))
	agentPod = agent.startPod()
	hub.expectAuthor(fleet.Bob, map[string]string{"live": "edge"})

	hubPod, agentPod = hub.expectRestoreThroughTheAgent(agent, hubPod, agentPod)

	// Neither program gets to remove its webhook, so the garbage collector must.
	hub.Expect(hub.webhooks()).To(HaveLen(2))
	hub.Expect(agentPod.Log() + hubPod.Log()).NotTo(ContainSubstring("is forbidden"))
	agentPod.Kill()
	hubPod.Kill()
	agent.mustHelm("", "uninstall", agent.name)
	hub.mustHelm("", "uninstall", hub.name)
	hub.Eventually(hub.webhooks).Should(BeEmpty())

	// The key is still there, so a new install needs no token.
	agent.mustHelm("{name: edge, hub: {url: 'https://"+agentsHost+"'}}", "install", agent.name, agent.chart)
}

// expectRestoreThroughTheAgent allows restores in both charts, and returns the new Pods.
func (r chartRelease) expectRestoreThroughTheAgent(agent chartRelease, hubPod, agentPod chartPod) (_, _ chartPod) {
	r.restoreInto("edge")
	r.awaitMessage("FleetRestore", "$ns", "Ready=False/RestoreNotAllowed", ContainSubstring("the hub is read-only"))
	r.stopPod(hubPod)
	agent.stopPod(agentPod)
	r.mustHelm("allowRestore: true", "upgrade", r.name, r.chart, "--reuse-values")
	agent.mustHelm("allowRestore: true", "upgrade", agent.name, agent.chart, "--reuse-values")
	r.expectOnlyReads(agent.installedIn, "backflow-mirror-edge", "backflow-restore-edge")

	// Without the account that mirrors, the agent does not fall back on the Pod's or on the restore account.
	mirror := &corev1.ServiceAccount{}
	mirror.Namespace, mirror.Name = agent.installedIn, "backflow-mirror-edge"
	r.Expect(r.hub.Delete(r.ctx, mirror)).To(Succeed())
	hubPod, agentPod = r.startPod(), agent.startPod()
	r.awaitMessage("ClusterProvider", "edge", "Reachable=False", ContainSubstring(mirror.Name))
	agent.mustHelm("", "upgrade", agent.name, agent.chart, "--reuse-values")
	r.awaitRestored("edge")
	r.expectAuthor(fleet.Admin, map[string]string{"live": "edge"})
	return hubPod, agentPod
}

// agentListenerValues stores a certificate for the listener, and returns the file of its CA.
func (r chartRelease) agentListenerValues() (values, caFile string) {
	r.t.Helper()
	ca, err := fleet.NewCA()
	r.Expect(err).NotTo(HaveOccurred())
	dir := r.t.TempDir()
	_, err = ca.Issue(dir, "hub", agentsHost)
	r.Expect(err).NotTo(HaveOccurred())
	r.secretIn(r.hub, r.installedIn, "agents", map[string]string{
		"tls.crt": r.readFile(filepath.Join(dir, "tls.crt")),
		"tls.key": r.readFile(filepath.Join(dir, "tls.key")),
	})
	return "agents: {enabled: true, secretName: agents}\n", filepath.Join(dir, "ca.crt")
}

// installAsPrinted gives a shell the command that backflow token create prints, with more flags for Helm.
func (r chartRelease) installAsPrinted(hubURL, flags string) {
	r.t.Helper()
	var instructions bytes.Buffer
	create := exec.CommandContext(r.ctx, world.binary, "token", "create", r.source.Name,
		"--kubeconfig", r.hub.KubeconfigPath, "--allow-namespace", r.ns,
		"--hub-url", hubURL, "--image-repository", "backflow")
	create.Stderr = &instructions
	token, err := create.Output()
	r.Expect(err).NotTo(HaveOccurred(), "%s", &instructions)
	install := regexp.MustCompile(`helm install (.*\\\n)*.*`).FindString(instructions.String())
	r.Expect(install).NotTo(BeEmpty(), "%s", &instructions)

	r.command("helm")
	env := []string{
		"TOKEN=" + strings.TrimSpace(string(token)),
		"KUBECONFIG=" + r.hub.KubeconfigPath,
		"HOME=" + r.t.TempDir(),
	}
	notes := r.run("", env, "sh", "-c", fmt.Sprintf("cd .. && %s %s", install, flags))
	r.Expect(notes).To(ContainSubstring("this cluster is the ClusterProvider " + r.source.Name))
}

// expectAuthor has a user create a ConfigMap, which must be theirs in the folder of each target.
func (r chartRelease) expectAuthor(user string, providersByTarget map[string]string) {
	r.t.Helper()
	for _, provider := range providersByTarget {
		r.Eventually(func() error {
			return authorhook.Check(r.ctx, r.source.Config(r.source.Token(fleet.Admin)), provider)
		}).Should(Succeed())
	}
	r.barrier()
	// Any target passes the barrier. One that is still listing would put the change into a snapshot, with no author.
	for target := range providersByTarget {
		r.awaitFile(target+"/"+r.ns+"/configmaps/barrier.yaml", fmt.Sprintf("barrier-%d\n", r.barriers))
	}
	r.Expect(r.source.Users[user].Create(r.ctx, r.configMap(user, "theirs"))).To(Succeed())
	for target := range providersByTarget {
		path := target + "/" + r.ns + "/configmaps/" + user + ".yaml"
		r.awaitFile(path, "theirs")
		r.Expect(r.git("log", "--format=%an", "main", "--", path)).To(Equal(user), path)
	}
}

func (r chartRelease) webhooks() []admissionv1.ValidatingWebhookConfiguration {
	var list admissionv1.ValidatingWebhookConfigurationList
	r.Expect(r.hub.List(r.ctx, &list)).To(Succeed())
	return list.Items
}
