package fleet

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// Root is the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

var kubernetesVersion = regexp.MustCompile(`k8s\.io/kubernetes (v1\.(\d+)\.\d+)`)

// Tool returns the path of etcd or a Kubernetes command. Unless KUBEBUILDER_ASSETS
// has it, it is built once from e2e/tools into the user's cache folder.
func Tool(ctx context.Context, name string, progress io.Writer) (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	module := filepath.Join(Root(), "e2e", "tools")
	goMod, err := os.ReadFile(filepath.Join(module, "go.mod"))
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	version := kubernetesVersion.FindStringSubmatch(string(goMod))
	path := filepath.Join(cache, "backflow", "kubernetes-"+version[1], name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	pkg := "k8s.io/kubernetes/cmd/" + name
	if name == "etcd" {
		pkg = "go.etcd.io/etcd/server/v3"
	}
	stamp := fmt.Sprintf("-s -w -X %[1]s.gitVersion=%s -X %[1]s.gitMajor=1 -X %[1]s.gitMinor=%[3]s", "k8s.io/component-base/version", version[1], version[2])
	_, _ = fmt.Fprintf(progress, "Building %s into %s. This happens once, and can take several minutes.\n", name, filepath.Dir(path))
	// Under another name first, so that an interrupted build leaves nothing that looks done.
	partial := fmt.Sprintf("%s.%d", path, os.Getpid())
	if err := build(ctx, module, progress, "-ldflags", stamp, "-o", partial, pkg); err != nil {
		return "", err
	}
	return path, os.Rename(partial, path)
}

func build(ctx context.Context, dir string, progress io.Writer, args ...string) error {
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", append([]string{"build"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	done := make(chan error)
	go func() { done <- cmd.Run() }()
	for started, tick := time.Now(), time.Tick(20*time.Second); ; {
		select {
		case <-tick:
			_, _ = fmt.Fprintf(progress, "  still building %s (%s)\n", args[len(args)-1], time.Since(started).Round(time.Second))
		case err := <-done:
			if err != nil {
				return fmt.Errorf("go build %s: %w\n%s", strings.Join(args, " "), err, &output)
			}
			return nil
		}
	}
}

// Backflow builds the command into bin/, with the race detector if asked.
func Backflow(ctx context.Context, race bool, progress io.Writer) (string, error) {
	path, args := filepath.Join(Root(), "bin", "backflow"), []string{"./cmd/backflow"}
	if race {
		path, args = path+"-race", append([]string{"-race"}, args...)
	}
	return path, build(ctx, Root(), progress, append([]string{"-o", path}, args...)...)
}
