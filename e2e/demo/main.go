// Demo mirrors a small application from two local clusters, and edits it.
// With arguments, it runs one step of that for the Tiltfile.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

type demo struct {
	*fleet.Fleet
	shop
}

func main() {
	once := flag.Bool("once", false, "exit after the diff")
	flag.Parse()
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	var err error
	if flag.NArg() > 0 {
		err = runStep(ctx, flag.Args())
	} else {
		err = run(ctx, *once)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, once bool) (err error) {
	d := &demo{}
	if d.Fleet, err = fleet.Start(ctx, os.Stdout); err != nil {
		return err
	}
	defer d.Stop()
	kubectl, err := fleet.Tool(ctx, "kubectl", os.Stdout)
	if err != nil {
		return err
	}
	if err := d.start(ctx); err != nil {
		return err
	}
	if err := d.edit(ctx); err != nil || once {
		return err
	}
	fmt.Printf(`
Everything stays up until you press Ctrl-C. In another terminal, try:

  alias kubectl=%[1]s
  kubectl --kubeconfig %[2]s -n shop get fleetmirrors,gittargets,watchrules
  %[6]s status --kubeconfig %[2]s
  kubectl --kubeconfig %[3]s --as carol --as-group system:masters -n shop scale deployment api --replicas=5
  kubectl --kubeconfig %[4]s -n shop delete service api
  git -C %[5]s log --patch -2
`, kubectl, d.home.KubeconfigPath, d.east.KubeconfigPath, d.west.KubeconfigPath, d.repo.Dir, d.binary)
	<-ctx.Done()
	return nil
}

func (d *demo) start(ctx context.Context) error {
	fmt.Println("Building backflow.")
	binary, err := fleet.Backflow(ctx, false, os.Stdout)
	if err != nil {
		return err
	}
	fmt.Println("Starting a hub cluster, the source clusters east and west, and a Git server.")
	audit, err := d.NewAudit(binary)
	if err != nil {
		return err
	}
	if d.home, err = d.StartCluster(ctx, fleet.ClusterOptions{Name: "hub"}); err != nil {
		return err
	}
	if d.east, err = audit.StartCluster(ctx, fleet.ClusterOptions{Name: "east"}, audit.Address); err != nil {
		return err
	}
	if d.west, err = audit.StartCluster(ctx, fleet.ClusterOptions{Name: "west"}, audit.Address); err != nil {
		return err
	}
	if d.repo, err = d.Git.NewRepo("fleet"); err != nil {
		return err
	}
	hub, err := d.home.InstallHub(ctx, binary)
	if err != nil {
		return err
	}

	fmt.Println("Starting backflow hub.")
	flags := append([]string{"--default-committer=Backflow <noreply@backflow.dev>"}, audit.HubFlags...)
	if err := hub.Start(ctx, flags...); err != nil {
		return err
	}
	d.binary, d.gitPassword = binary, d.Git.Password
	return d.mirror(ctx)
}

func (d *demo) edit(ctx context.Context) error {
	fmt.Println("\nAlice rolls out a hotfix in east, and Bob switches checkout off in west.")
	if err := errors.Join(fleet.ApplyYAML(ctx, d.east.Users[fleet.Alice], fmt.Sprintf(application, "on", "1.1")),
		fleet.ApplyYAML(ctx, d.west.Users[fleet.Bob], fmt.Sprintf(application, "off", "1.0"))); err != nil {
		return err
	}
	if err := errors.Join(d.awaitChange(ctx, "+        image: example.com/api:1.1", "--author="+fleet.Alice),
		d.awaitChange(ctx, `+  checkout: "off"`, "--author="+fleet.Bob)); err != nil {
		return err
	}
	return errors.Join(d.git("log", "--format=%h %an: %s"), d.git("diff", "main~2", "main"))
}
