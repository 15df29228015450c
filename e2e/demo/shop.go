package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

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
apiVersion: backflow.dev/v1alpha1
kind: FleetMirror
metadata: {name: shop}
spec:
  clusters: [{clusterSelector: {matchLabels: {env: prod}}}]
  namespace: shop
  target: {providerRef: {name: git}, branch: main, path: "clusters/{cluster}"}
  rules: [{resources: ["*"]}]
`

// shop is a small application in two clusters, and the hub and repository that mirror it.
type shop struct {
	binary           string
	home, east, west *fleet.Cluster
	repo             *fleet.Repo
	gitPassword      string
}

// mirror deploys the application, joins the sources, and waits until both are in Git.
func (s *shop) mirror(ctx context.Context) error {
	for _, c := range []*fleet.Cluster{s.east, s.west} {
		if err := fleet.ApplyYAML(ctx, c, fmt.Sprintf(application, "on", "1.0")); err != nil {
			return err
		}
		if err := s.backflow(ctx, "join "+c.Name+" --label env=prod --allow-namespace shop", "--cluster-kubeconfig", c.KubeconfigPath); err != nil {
			return err
		}
	}
	fmt.Println("\nOne FleetMirror mirrors the namespace shop of every cluster with env=prod.")
	if err := fleet.ApplyYAML(ctx, s.home, fmt.Sprintf(repository, fleet.GitUser, s.gitPassword, s.repo.URL)+"---"+mirror); err != nil {
		return err
	}
	if err := s.home.AwaitReady(ctx, "FleetMirror", "", "shop"); err != nil {
		return err
	}
	return s.backflow(ctx, "status")
}

// backflow shows a command and runs it. The paths would only clutter what is shown.
func (s *shop) backflow(ctx context.Context, shown string, paths ...string) error {
	fmt.Printf("\n$ backflow %s\n", shown)
	cmd := exec.CommandContext(ctx, s.binary, append(strings.Fields(shown), append(paths, "--kubeconfig", s.home.KubeconfigPath)...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// awaitChange waits until the patches that git log selects hold a line.
func (s *shop) awaitChange(ctx context.Context, line string, selection ...string) error {
	return fleet.Await(ctx, time.Minute, func() error {
		if patch, _ := s.repo.Git(append([]string{"log", "--patch"}, selection...)...); !strings.Contains(patch, line) {
			return fmt.Errorf("git log %s lacks %q", strings.Join(selection, " "), line)
		}
		return nil
	})
}

func (s *shop) git(args ...string) error {
	out, err := s.repo.Git(args...)
	fmt.Printf("\n$ git %s\n%s", args[0], out)
	return err
}
