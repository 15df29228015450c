// Package fleet runs real clusters, a real Git server and the real hub as local
// processes on loopback, for the demo, the tests and the benchmark.
package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Fleet owns a set of processes, and the folder that they work in.
type Fleet struct {
	// Dir holds kubeconfigs, logs and repositories.
	Dir string
	Git *GitServer

	progress io.Writer
	etcd     string
	store    *Process
	runEtcd  func(data string) error

	mu        sync.Mutex
	processes []*Process
}

// Start builds what is missing, and starts etcd and the Git server.
func Start(ctx context.Context, progress io.Writer) (*Fleet, error) {
	dir, err := os.MkdirTemp("", "backflow-")
	if err != nil {
		return nil, err
	}
	f := &Fleet{Dir: dir, progress: progress}
	if f.Git, err = StartGit(filepath.Join(dir, "git")); err == nil {
		err = f.startEtcd(ctx)
	}
	if err != nil {
		f.Stop()
		return nil, err
	}
	return f, nil
}

// startEtcd starts the one etcd, in which each cluster has a prefix.
func (f *Fleet) startEtcd(ctx context.Context) error {
	binary, err := Tool(ctx, "etcd", f.progress)
	if err != nil {
		return err
	}
	f.etcd = "http://" + FreeAddress()
	peer := "http://" + FreeAddress()
	f.runEtcd = func(data string) (err error) {
		f.store, err = f.Run("etcd", nil, binary, "--data-dir", filepath.Join(f.Dir, data), "--unsafe-no-fsync", "--log-level=warn",
			"--listen-client-urls", f.etcd, "--advertise-client-urls", f.etcd,
			"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
		return err
	}
	return f.runEtcd("etcd")
}

// Backup copies etcd's data. Restore goes back to that copy, once the API servers are stopped.
func (f *Fleet) Backup() (restore func() error, _ error) {
	f.store.Pause()
	defer f.store.Resume()
	return func() error {
		f.store.Kill()
		return f.runEtcd("backup")
	}, os.CopyFS(filepath.Join(f.Dir, "backup"), os.DirFS(filepath.Join(f.Dir, "etcd")))
}

// Compact makes etcd forget the history of every cluster.
func (f *Fleet) Compact(ctx context.Context) error {
	var reply struct{ Header struct{ Revision string } }
	post := func(path, body string) error {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, f.etcd+"/v3/kv/"+path, strings.NewReader(body))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("etcd answered %s", response.Status)
		}
		return json.NewDecoder(response.Body).Decode(&reply)
	}
	// A write, so that there is always a revision that is not compacted yet.
	if err := post("put", `{"key": "Y29tcGFjdA=="}`); err != nil {
		return err
	}
	return post("compaction", fmt.Sprintf(`{"revision": %q}`, reply.Header.Revision))
}

// Stop ends every process, and removes the folder.
func (f *Fleet) Stop() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range slices.Backward(f.processes) {
		p.Kill()
	}
	if f.Git != nil {
		f.Git.Close()
	}
	_ = os.RemoveAll(f.Dir)
}

// Await calls check until it returns nil, and otherwise returns its last error.
func Await(ctx context.Context, timeout time.Duration, check func() error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, timeout, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil || errors.Is(last, errExited), nil
	})
	if err != nil {
		return fmt.Errorf("%w: %w", err, last)
	}
	return last
}
