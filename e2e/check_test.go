package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
)

// check runs backflow check, and expects an exit code.
func (p *personClone) check(code int, args ...string) (result view.Check) {
	p.t.Helper()
	stdout, stderr, err := p.backflow(append([]string{"check", "-o", "json"}, args...)...)
	got := 0
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		got = exit.ExitCode()
	}
	p.Expect(got).To(Equal(code), "%s%s", stdout, stderr)
	if code != 2 {
		p.Expect(json.Unmarshal([]byte(stdout), &result)).To(Succeed(), stderr)
	}
	return result
}

func TestCheckFetchesTheCommitsThatItNeeds(t *testing.T) {
	p := newPersonClone(t)
	commits := []historytest.Commit{
		historytest.Mirror("east", "alice", historytest.Deployment("shop", "api", "api:1", 1)),
		historytest.Mirror("east", "bob", historytest.Deployment("shop", "api", "api:latest", 1)),
	}
	// These are more than the first fetch brings.
	for i := range 300 {
		counter := historytest.ConfigMap("shop", "counter", fmt.Sprint(i))
		commits = append(commits, historytest.Mirror("west", "carol", counter))
	}
	repo := historytest.NewRepo(t)
	hashes := repo.CommitAll(commits...)
	repo.Git("push", "--quiet", p.repo.Dir, "main")

	want := ConsistOf(And(
		HaveField("Cluster", "east"), HaveField("Origin.Commit", hashes[1]), HaveField("Origin.Author", "bob")))
	p.Expect(p.check(1, "--repo", p.repo.URL, "--forbid-latest").Findings).To(want)
	p.Expect(p.check(1, "--repo", p.repo.URL, "--forbid-latest", "--cluster", "east").Findings).To(want)
	p.Expect(p.check(0, "--repo", p.repo.URL, "--forbid-latest", "--at", hashes[0]).Judged).To(Equal(1))
	p.check(2, "--repo", p.repo.URL, "--forbid-latest", "--path", "nowhere")
	p.check(2, "--no-such-flag")
}

func TestCheckReadsWhatAHubMirrored(t *testing.T) {
	p := newPersonClone(t)
	p.runImage("api", "shop/api:1.0", "")
	p.mirror("", "{resources: [deployments]}")
	p.runImage("api", "shop/api:latest", "")
	p.awaitFile(deploymentFile("api"), "api:latest")

	want := ConsistOf(And(HaveField("Cluster", "east"), HaveField("Origin.Commit", p.git("rev-parse", "main"))))
	p.Expect(p.check(1, "--repo", p.repo.Dir, "--forbid-latest").Findings).To(want)
	byTarget := p.check(1, "--target", p.ns+"/live", "--hub-kubeconfig", p.hub.KubeconfigPath, "--forbid-latest")
	p.Expect(byTarget.Findings).To(want)
}
