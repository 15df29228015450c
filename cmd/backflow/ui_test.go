package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
)

func runUI(ctx context.Context, stdout io.Writer, args ...string) error {
	root := newRootCommand()
	root.SetOut(stdout)
	root.SetArgs(append([]string{"ui", "--cache-dir=none", "--bind-address=127.0.0.1:0"}, args...))
	return root.ExecuteContext(ctx)
}

func TestUIServesAFolderUntilItIsInterrupted(t *testing.T) {
	g := NewWithT(t)
	fleet := historytest.NewFleet(t)
	ctx, interrupt := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := runUI(ctx, stdout, "--repo", fleet.Dir, "--path", "clusters/west")
		_ = stdout.CloseWithError(err)
		ended <- err
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(line).To(MatchRegexp(`^The history is at http://127\.0\.0\.1:[1-9]\d*/\n$`))

	get := func(path, host string) (int, io.Reader) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.Fields(line)[4]+path, nil)
		g.Expect(err).NotTo(HaveOccurred())
		request.Host = host
		response, err := http.DefaultClient.Do(request)
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(func() { _ = response.Body.Close() })
		return response.StatusCode, response.Body
	}
	g.Eventually(func() ([]byte, error) {
		_, body := get("", "")
		return io.ReadAll(body)
	}, "30s").Should(And(ContainSubstring("6 changes"), Not(ContainSubstring(">east<"))))
	status, _ := get("api/v1/changes", "backflow.example.com")
	g.Expect(status).To(Equal(http.StatusForbidden))

	status, stream := get("live", "")
	g.Expect(status).To(Equal(http.StatusOK))
	interrupt()
	g.Expect(<-ended).To(Succeed())
	g.Expect(io.ReadAll(stream)).To(HavePrefix("event: "), "the stream ends whole")
}

func TestUIRefusesBadFlags(t *testing.T) {
	repo := historytest.NewRepo(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = taken.Close() })

	for flag, cause := range map[string]string{
		"--bind-address=:8080":                    `--bind-address: ":8080" is not a loopback address`,
		"--bind-address=" + taken.Addr().String(): "--bind-address: listen tcp",
		"--cluster=east":                          "--cluster only chooses a folder",
		"--branch=misspelt":                       "misspelt",
	} {
		NewWithT(t).Expect(runUI(t.Context(), io.Discard, "--repo", repo.Dir, flag)).
			To(MatchError(ContainSubstring(cause)), flag)
	}
}
