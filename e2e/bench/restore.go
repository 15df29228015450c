package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// timed runs a program to its end.
func (b *bench) timed(name string, args ...string) time.Duration {
	started := time.Now()
	if out, err := exec.CommandContext(b.ctx, name, args...).CombinedOutput(); err != nil {
		must(fmt.Errorf("%s: %w: %.2000s", filepath.Base(name), err, out))
	}
	return time.Since(started)
}

// benchRestore gives each tool the same clone, and an empty cluster of its own.
func benchRestore(b *bench) {
	files := map[string]string{}
	for i := range folderSize {
		files[fmt.Sprintf("live/bench/app-%d.yaml", i)] = deployment(i)
	}
	must(b.repo.Commit("main", files))
	clone := filepath.Join(b.fleet.Dir, "clone")
	need(b.repo.Git("clone", "--quiet", ".", clone))
	into := func(name, program string, args ...string) time.Duration {
		b.cluster = need(b.fleet.StartCluster(b.ctx, fleet.ClusterOptions{Name: name}))
		defer b.cluster.Stop()
		b.apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: bench}")
		took := b.timed(program, append(args, "--kubeconfig", b.cluster.KubeconfigPath)...)
		b.timed(b.binary, "diff", "--repo", clone, "--path", "live", "--kubeconfig", b.cluster.KubeconfigPath)
		return took
	}
	stock := into("stock", need(fleet.Tool(b.ctx, "kubectl", os.Stdout)), "apply", "--server-side", "-R", "-f", filepath.Join(clone, "live"), "--cache-dir", filepath.Join(b.fleet.Dir, "kubectl"))
	ours := into("ours", b.binary, "restore", "--yes", "--repo", clone, "--path", "live")
	b.add(row{"restore of 3,000 Deployments", seconds(ours), seconds(stock), seconds(stock / 2), "kubectl apply"})
}
