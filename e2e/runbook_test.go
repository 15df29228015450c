package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// runbook types the shell blocks of a page into bash, in their order, and answers each question with yes.
type runbook struct {
	*scenario
	// blocks are those that have not been run yet.
	blocks []string
	// dir is the working and the home folder. It has a clone of the scenario's repository at ./mirror.
	dir string
	env []string
	// oldAndNew turn the page's example names into the scenario's.
	oldAndNew []string
}

// openRunbook reads a page of docs/runbooks. The test fails unless it runs all of the page's blocks.
func (s *scenario) openRunbook(page string, contexts map[string]*fleet.Cluster) *runbook {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "docs", "runbooks", page))
	s.Expect(err).NotTo(HaveOccurred())
	r := &runbook{scenario: s, blocks: captures("(?ms)^ *```sh\n(.*?)^ *```$", string(text)), dir: s.t.TempDir()}
	s.t.Cleanup(func() {
		if !s.t.Failed() && len(r.blocks) > 0 {
			s.t.Errorf("%s has commands that were not run: %q", page, r.blocks)
		}
	})
	s.git("clone", "--quiet", "--branch=main", "file://"+s.repo.Dir, filepath.Join(r.dir, "mirror"))

	config := clientcmdapi.NewConfig()
	for name, cluster := range contexts {
		own, err := clientcmd.Load(cluster.Kubeconfig(cluster.Token(fleet.Admin)))
		s.Expect(err).NotTo(HaveOccurred())
		current := own.Contexts[own.CurrentContext]
		config.Clusters[name], config.AuthInfos[name] = own.Clusters[current.Cluster], own.AuthInfos[current.AuthInfo]
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	kubeconfig := filepath.Join(r.dir, "kubeconfig")
	s.Expect(clientcmd.WriteToFile(*config, kubeconfig)).To(Succeed())

	kubectl, err := fleet.Tool(s.ctx, "kubectl", os.Stderr)
	s.Expect(err).NotTo(HaveOccurred())
	programs := s.t.TempDir()
	s.Expect(os.Symlink(kubectl, filepath.Join(programs, "kubectl"))).To(Succeed())
	s.Expect(os.Symlink(world.binary, filepath.Join(programs, "backflow"))).To(Succeed())
	r.env = []string{"HOME=" + r.dir, "KUBECONFIG=" + kubeconfig, "PATH=" + programs + ":" + os.Getenv("PATH")}
	return r
}

// next runs the next block, which must have some text and must succeed. It returns what the block printed.
func (r *runbook) next(text string) string {
	r.t.Helper()
	output, err := r.try(text)
	r.Expect(err).NotTo(HaveOccurred(), "the block with %s", text)
	return output
}

// try is next for a block that may fail.
func (r *runbook) try(text string) (string, error) {
	r.t.Helper()
	r.Expect(r.blocks).NotTo(BeEmpty(), "the page has no further block with %s", text)
	block := r.blocks[0]
	r.blocks = r.blocks[1:]
	r.Expect(block).To(ContainSubstring(text))
	// A person's shell keeps the variables and the functions of earlier blocks.
	const keepState = "[ ! -f state ] || . ./state; trap '{ export -p; declare -f; } > state' EXIT\n"
	script := keepState + strings.NewReplacer(r.oldAndNew...).Replace(block)
	cmd := exec.CommandContext(r.ctx, "bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Dir, cmd.Env, cmd.Stdin = r.dir, r.env, strings.NewReader("y\n")
	output, err := cmd.CombinedOutput()
	r.t.Logf("%s%s", block, output)
	return string(output), err
}

func (s authorCase) undoRunbook() {
	s.apply(s.source, earlierState)
	s.set("settings", "one")
	s.set("flags", "one")
	s.mirror("path: clusters/east", "{resources: [deployments, configmaps]}")
	r := s.openRunbook("undo-one-change.md", map[string]*fleet.Cluster{"east": s.source})
	bad := s.editAs(fleet.Bob, "set", "image", "deployment/api", "api=api:2")[:7]
	s.editAs(fleet.Bob, "set", "env", "deployment/api", "LATER=1")
	r.oldAndNew = []string{"-n shop", "-n " + s.ns, "1a2b3c4", bad}

	s.Expect(r.next("backflow log")).To(ContainSubstring(bad))
	undone := s.commitOf(func() { r.next("backflow undo 1a2b3c4") })
	s.Expect(s.git("log", "-1", undone)).To(MatchRegexp("(?s)image 2 → 1.*broke the checkout"))

	s.editAs(fleet.Alice, "patch", "configmap/settings", "-p", `{"data": {"value": "two"}}`)
	s.editAs(fleet.Alice, "set", "env", "deployment/api", "KEPT-")
	s.editAs(fleet.Bob, "patch", "configmap/settings", "-p", `{"data": {"bobs": "one"}}`)
	s.editAs(fleet.Alice, "patch", "configmap/settings", "-p", `{"data": {"value": "three"}}`)
	s.editAs(fleet.Alice, "create", "configmap", "hers", "--from-literal=a=b")
	s.editAs(fleet.Bob, "create", "configmap", "his", "--from-literal=a=b")
	s.editAs(fleet.Alice, "delete", "configmap", "flags")
	s.Expect(r.next("backflow undo --author")).To(And(
		ContainSubstring("Undoing 5 commit(s) of alice"), ContainSubstring("Undid 4 of 4."),
	))

	s.Expect(s.dataOf("settings")).To(Equal(map[string]string{"value": "one", "bobs": "one"}))
	s.Expect(s.dataOf("flags")).To(HaveKeyWithValue("value", "one"))
	s.Expect(s.dataOf("hers")).To(BeNil())
	s.Expect(s.dataOf("his")).NotTo(BeNil())
	api := &appsv1.Deployment{ObjectMeta: s.meta("api")}
	s.Expect(s.exists(s.source, api)).To(BeTrue())
	s.Expect(api.Spec.Template.Spec.Containers).To(ConsistOf(And(
		HaveField("Image", "api:1"), HaveField("Env", ConsistOf(HaveField("Name", "KEPT"), HaveField("Name", "LATER"))),
	)))
}
