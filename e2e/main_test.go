// Package e2e tests the real binary against real API servers and a real Git server.
package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// world is what the scenarios share. It does not change once they run.
var world struct {
	*fleet.Fleet
	// home runs the shared hub, and solo a hub for the one scenario that holds soloTurn.
	home, solo   *fleet.Cluster
	hub, soloHub *fleet.Hub
	soloTurn     sync.Mutex
	binary       string
	// East and west have controllers, and different Service ranges.
	east, west *fleet.Cluster
}

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		fmt.Println("Every scenario needs servers, so -short runs none.")
		return
	}
	log.SetLogger(logr.Discard())
	gomega.SetDefaultEventuallyTimeout(time.Minute)
	gomega.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	ctx := context.Background()
	binary, err := fleet.Backflow(ctx, os.Getenv("BACKFLOW_RACE") != "", os.Stderr)
	if err != nil {
		return err
	}
	// No command may write to the cache folder of whoever runs the tests.
	cacheDir, err := os.MkdirTemp("", "backflow-cache-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(cacheDir) }()
	if err := os.Setenv("BACKFLOW_CACHE_DIR", cacheDir); err != nil {
		return err
	}
	world.Fleet, err = fleet.Start(ctx, os.Stderr)
	if err != nil {
		return err
	}
	defer world.Stop()
	world.binary = binary
	if err := startWorld(ctx, binary); err != nil {
		return err
	}
	exitCode := m.Run()
	if exitCode != 0 {
		err = errors.New("the shared hub's log ends:\n" + tail(world.hub.Log()))
	}
	return errors.Join(err, world.hub.Alive(), checkLog(world.hub.Log()))
}

func startWorld(ctx context.Context, binary string) (err error) {
	var starting errgroup.Group
	for cluster, options := range map[**fleet.Cluster]fleet.ClusterOptions{
		&world.home: {Name: "home"},
		&world.solo: {Name: "solo"},
		&world.east: {Name: "east", Controllers: true},
		&world.west: {
			Name:         "west",
			Controllers:  true,
			ServiceRange: "10.96.0.0/16",
			Flags:        []string{"--feature-gates=WatchList=false"},
		},
	} {
		starting.Go(func() (err error) {
			*cluster, err = world.StartCluster(ctx, options)
			return err
		})
	}
	if err := starting.Wait(); err != nil {
		return err
	}
	world.hub, err = world.home.InstallHub(ctx, binary)
	if err != nil {
		return err
	}
	world.soloHub, err = world.solo.InstallHub(ctx, binary)
	if err != nil {
		return err
	}
	for _, source := range []*fleet.Cluster{world.east, world.west, world.solo} {
		kubeconfig := source.Kubeconfig(source.Token(fleet.Admin))
		err = errors.Join(
			err,
			world.hub.Join(ctx, source.Name, kubeconfig),
			world.soloHub.Join(ctx, source.Name, kubeconfig),
		)
	}
	return errors.Join(err, world.hub.Start(ctx, "--push-interval=200ms", "--sink-allowed-hosts=127.0.0.1",
		"--additional-sensitive-resources=vault.example.com/credentials",
		"--default-known-hosts-configmap=known-hosts", "--allow-restore"))
}

// plaintext is in every value that must stay secret.
const plaintext = "hunter2-plaintext"

// checkLog fails on a data race, a panic or a credential.
func checkLog(log string) error {
	forbidden := []string{
		"DATA RACE",
		"panic",
		plaintext,
		world.Git.Password,
		world.east.Token(fleet.Admin),
		"PRIVATE KEY",
		"AGE-SECRET-KEY",
	}
	for _, unwanted := range forbidden {
		if at := strings.Index(log, unwanted); at >= 0 {
			return fmt.Errorf("the hub's log holds %q:\n%.6000s", unwanted, log[at:])
		}
	}
	return nil
}

func tail(log string) string { return log[max(0, len(log)-4000):] }
