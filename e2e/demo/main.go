// Demo mirrors a small application from three local clusters, edits it, and serves the history's page.
// With arguments, it runs one step of that for the Tiltfile.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/escape"
)

type demo struct {
	*fleet.Fleet
	shop
	// north is the source with an agent. The Tiltfile has none.
	north *fleet.Cluster
	// localPage is that of backflow ui.
	localPage, hubPage fleet.Page
}

func main() {
	once := flag.Bool("once", false, "exit once the page shows the edits")
	environmentFile := flag.String("env", "bin/demo.env", "file for a shell to source, to use the demo's clusters")
	flag.Parse()
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	var err error
	if flag.NArg() > 0 {
		err = runStep(ctx, flag.Args())
	} else {
		err = run(ctx, *once, *environmentFile)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, once bool, environmentFile string) error {
	servers, err := fleet.Start(ctx, os.Stdout)
	if err != nil {
		return err
	}
	d := &demo{Fleet: servers}
	defer d.Stop()
	kubectl, err := fleet.Tool(ctx, "kubectl", os.Stdout)
	if err != nil {
		return err
	}
	if err := d.start(ctx); err != nil {
		return err
	}
	if err := d.playStory(ctx); err != nil {
		return err
	}
	if err := d.edit(ctx); err != nil {
		return err
	}
	if err := d.startPages(ctx); err != nil {
		return err
	}
	if once {
		return nil
	}
	if err := os.WriteFile(environmentFile, []byte(d.environment(kubectl)), 0o600); err != nil {
		return err
	}
	defer func() { _ = os.Remove(environmentFile) }()
	fmt.Printf(`
Everything stays up until you press Ctrl-C. docs/tutorial.md goes on from here, in another terminal:

  . %s
  backflow status
  backflow log --repo "$MIRROR"
`, environmentFile)
	<-ctx.Done()
	return nil
}

// environment returns shell commands that put backflow and kubectl on PATH, make the hub cluster the current context,
// add the contexts east, north and west, and name the repository in MIRROR and the page's address in PAGE.
func (d *demo) environment(kubectl string) string {
	path := filepath.Dir(d.binary) + ":" + filepath.Dir(kubectl)
	kubeconfigs := strings.Join([]string{
		d.hubCluster.KubeconfigPath, d.east.KubeconfigPath, d.north.KubeconfigPath, d.west.KubeconfigPath,
	}, ":")
	return fmt.Sprintf("export PATH=%s:\"$PATH\"\nexport KUBECONFIG=%s\nexport MIRROR=%s\nexport PAGE=%s\n"+
		"export BACKFLOW_CACHE_DIR=%s\n",
		escape.Shell(path), escape.Shell(kubeconfigs), escape.Shell(d.repo.Dir), escape.Shell(d.localPage.URL),
		escape.Shell(d.cacheDir()))
}

// cacheDir holds the history's index. It is deleted with the demo, as the repository is.
func (d *demo) cacheDir() string { return filepath.Join(d.Dir, "cache") }

// start starts the clusters and the hub, and mirrors the application.
func (d *demo) start(ctx context.Context) error {
	fmt.Println("Building backflow.")
	binary, err := fleet.Backflow(ctx, false, os.Stdout)
	if err != nil {
		return err
	}
	fmt.Println("Starting a hub cluster, the source clusters east, north and west, and a Git server.")
	audit, err := d.NewAudit(binary)
	if err != nil {
		return err
	}
	if err := d.startClusters(ctx, audit); err != nil {
		return err
	}
	listener, err := d.NewAgentListener(fleet.FreeAddress())
	if err != nil {
		return err
	}
	d.repo, err = d.Git.NewRepo("fleet")
	if err != nil {
		return err
	}
	hub, err := d.hubCluster.InstallHub(ctx, binary)
	if err != nil {
		return err
	}

	fmt.Println("Starting backflow hub.")
	flags := []string{"--default-committer=Backflow <noreply@backflow.dev>"}
	d.hubPage, err = hub.StartWithPage(ctx, slices.Concat(flags, audit.HubFlags, listener.HubFlags)...)
	if err != nil {
		return err
	}
	d.binary = binary
	d.gitPassword = d.Git.Password
	if err := d.join(ctx); err != nil {
		return err
	}
	if err := d.connectNorth(ctx, hub, listener); err != nil {
		return err
	}
	return d.mirror(ctx)
}

// startClusters starts all clusters at once. East and west send audit events.
func (d *demo) startClusters(ctx context.Context, audit *fleet.Audit) error {
	// Otherwise each of them would build the server in a first run.
	if _, err := fleet.Tool(ctx, "kube-apiserver", os.Stdout); err != nil {
		return err
	}
	var starting errgroup.Group
	for name, cluster := range map[string]**fleet.Cluster{"hub": &d.hubCluster, "north": &d.north} {
		starting.Go(func() (err error) {
			*cluster, err = d.StartCluster(ctx, fleet.ClusterOptions{Name: name})
			return err
		})
	}
	for name, cluster := range map[string]**fleet.Cluster{"east": &d.east, "west": &d.west} {
		starting.Go(func() (err error) {
			*cluster, err = audit.StartCluster(ctx, fleet.ClusterOptions{Name: name}, audit.Address)
			return err
		})
	}
	return starting.Wait()
}

// edit changes the application as two users, and shows their commits.
func (d *demo) edit(ctx context.Context) error {
	fmt.Println("\nAlice rolls out a hotfix in east and north, and Bob switches checkout off in west.")
	err := errors.Join(
		fleet.ApplyYAML(ctx, d.east.Users[fleet.Alice], application("on", "1.1")),
		fleet.ApplyYAML(ctx, d.north.Users[fleet.Alice], application("on", "1.1")),
		fleet.ApplyYAML(ctx, d.west.Users[fleet.Bob], application("off", "1.0")),
	)
	if err != nil {
		return err
	}
	err = errors.Join(
		d.awaitChange(ctx, "+        image: example.com/api:1.1", "--author="+fleet.Alice, "--", "clusters/east"),
		d.awaitChange(ctx, "+        image: example.com/api:1.1", "--author="+fleet.Alice, "--", "clusters/north"),
		d.awaitChange(ctx, `+  checkout: "off"`, "--author="+fleet.Bob),
	)
	if err != nil {
		return err
	}
	return errors.Join(d.showGit("log", "-12", "--format=%h %an: %s"), d.showGit("diff", "main~3", "main"))
}
