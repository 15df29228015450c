// Demo mirrors a small application from two local clusters, and edits it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

const application = `
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
data: {checkout: "%s"}
---
apiVersion: v1
kind: Service
metadata: {name: api, namespace: shop}
spec: {selector: {app: api}, ports: [{port: 80}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: api, image: "example.com/api:%s"}]}
`

const repository = `
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: Secret
metadata: {name: git, namespace: shop}
stringData: {username: %s, password: %s}
---
apiVersion: configbutler.ai/v1alpha3
kind: GitProvider
metadata: {name: git, namespace: shop}
spec: {url: %q, secretRef: {name: git}, allowedBranches: [main], push: {commitWindow: 1s}}
`

const mirror = `
apiVersion: configbutler.ai/v1alpha3
kind: GitTarget
metadata: {name: %[1]s, namespace: shop}
spec: {providerRef: {name: git}, clusterProviderRef: {name: %[1]s}, branch: main, path: clusters/%[1]s}
---
apiVersion: configbutler.ai/v1alpha3
kind: WatchRule
metadata: {name: %[1]s, namespace: shop}
spec: {targetRef: {name: %[1]s}, rules: [{resources: ["*"]}]}
`

type demo struct {
	*fleet.Fleet
	home, east, west *fleet.Cluster
	repo             *fleet.Repo
}

func main() {
	once := flag.Bool("once", false, "exit after the diff")
	flag.Parse()
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, *once)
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
  kubectl --kubeconfig %[2]s -n shop get gittargets,watchrules
  kubectl --kubeconfig %[3]s --as carol --as-group system:masters -n shop scale deployment api --replicas=5
  kubectl --kubeconfig %[4]s -n shop delete service api
  git -C %[5]s log --patch -2
`, kubectl, d.home.KubeconfigPath, d.east.KubeconfigPath, d.west.KubeconfigPath, d.repo.Dir)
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

	fmt.Println("Starting backflow hub, and mirroring the namespace shop of both sources.")
	err = errors.Join(hub.Start(ctx, audit.HubFlags...), fleet.ApplyYAML(ctx, d.home, fmt.Sprintf(repository, fleet.GitUser, d.Git.Password, d.repo.URL)))
	for _, c := range []*fleet.Cluster{d.east, d.west} {
		err = errors.Join(err, fleet.ApplyYAML(ctx, c, fmt.Sprintf(application, "on", "1.0")),
			hub.Join(ctx, c.Name, c.Kubeconfig(c.Token(fleet.Admin))), fleet.ApplyYAML(ctx, d.home, fmt.Sprintf(mirror, c.Name)))
	}
	if err != nil {
		return err
	}
	return errors.Join(d.home.AwaitReady(ctx, "WatchRule", "shop", "east"), d.home.AwaitReady(ctx, "WatchRule", "shop", "west"))
}

func (d *demo) edit(ctx context.Context) error {
	fmt.Println("Alice rolls out a hotfix in east, and Bob switches checkout off in west.")
	if err := errors.Join(fleet.ApplyYAML(ctx, d.east.Users[fleet.Alice], fmt.Sprintf(application, "on", "1.1")),
		fleet.ApplyYAML(ctx, d.west.Users[fleet.Bob], fmt.Sprintf(application, "off", "1.0"))); err != nil {
		return err
	}
	if err := fleet.Await(ctx, time.Minute, func() error {
		for user, change := range map[string]string{fleet.Alice: "+        image: example.com/api:1.1", fleet.Bob: `+  checkout: "off"`} {
			if patch, _ := d.repo.Git("log", "--patch", "--author="+user); !strings.Contains(patch, change) {
				return fmt.Errorf("the commit by %s has not arrived", user)
			}
		}
		return nil
	}); err != nil {
		return err
	}
	for _, args := range [][]string{{"log", "--format=%h %an: %s"}, {"diff", "main~2", "main"}} {
		out, err := d.repo.Git(args...)
		if err != nil {
			return err
		}
		fmt.Printf("\n$ git %s\n%s", args[0], out)
	}
	return nil
}
