// Soak injects overlapping faults into real processes while users edit several clusters. Then it compares the
// repository with the clusters and with what the users did, and a standby with the cluster that it follows.
//
// A seed fixes which faults and edits are drawn, though not how they interleave. The faults are in faults.go,
// agent.go and standby.go, the edits in users.go, and the checks in oracle.go, history.go and standby_oracle.go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// catchUpTimeout is how long Git may lag after the last fault. It covers the 45 s that the hub needs to notice a silent
// connection, 15 s for a dead replica and 30 s for a move of an idle branch.
const catchUpTimeout = 150 * time.Second

// standbyTimeout is how long the standby may lag after Git has caught up. It covers the change of a leader, and the
// backoff of its fetches after an outage of the Git server.
const standbyTimeout = 120 * time.Second

func main() {
	first := flag.Uint64("seed", 1, "the first seed")
	seeds := flag.Uint64("seeds", 10, "how many seeds to run")
	faults := flag.Int("faults", 24, "faults for each seed, beside those of the tunnel and the standby")
	broken := flag.String("break", "", "break the engine on purpose: "+breakNames())
	flag.Parse()
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	binary, err := buildHub(ctx, *broken)
	if err == nil {
		err = runSeeds(ctx, binary, *first, *seeds, *faults)
	}
	err = errors.Join(err, ctx.Err())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runSeeds goes on after a seed fails, and returns an error for each that did.
func runSeeds(ctx context.Context, binary string, first, count uint64, faults int) error {
	const advice = "seed %d failed; run it again with make soak SEED=%[1]d SEEDS=1 FAULTS=%d"
	var failures []error
	for seed := first; seed < first+count && ctx.Err() == nil; seed++ {
		if err := runSeed(ctx, binary, seed, faults); err != nil {
			fmt.Printf("Seed %d FAILED:\n%.4000s\n", seed, err)
			failures = append(failures, fmt.Errorf(advice, seed, faults))
		}
	}
	return errors.Join(failures...)
}

func runSeed(ctx context.Context, binary string, seed uint64, faults int) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	servers, err := fleet.Start(ctx, os.Stdout)
	if err != nil {
		return err
	}
	defer servers.Stop()
	env := &environment{Fleet: servers, ctx: ctx, seed: seed, binary: binary, journal: newJournal()}
	if err := env.start(); err != nil {
		return err
	}
	if err := env.runAndCheck(faults); err != nil {
		return errors.Join(env.saveEvidence(), err)
	}
	return nil
}

// runAndCheck injects faults while three users edit, and then checks the repository and the standby.
func (e *environment) runAndCheck(faults int) error {
	editing, stopEditing := context.WithCancel(e.ctx)
	var users sync.WaitGroup
	for i, user := range []string{fleet.Alice, fleet.Bob, fleet.Admin} {
		users.Go(func() { e.edit(editing, user, e.random(uint64(i)+1)) })
	}
	// This ends with the campaign.
	go e.approvePrunes(e.ctx)
	tunnelFaults, standbyFaults := e.tunnelFaultCount(faults), standbyFaultCount(faults)
	var injecting errgroup.Group
	injecting.Go(func() error { return e.injectFaults(faults) })
	injecting.Go(func() error { return e.injectTunnelFaults(tunnelFaults) })
	injecting.Go(func() error { return e.injectStandbyFaults(standbyFaults) })
	err := injecting.Wait()
	stopEditing()
	users.Wait()
	if err != nil {
		return err
	}

	o := &oracle{environment: e}
	faultsEnded := time.Now()
	unequal := fleet.Await(e.ctx, catchUpTimeout, o.checkEqual)
	if unequal == nil {
		unequal = fleet.Await(e.ctx, standbyTimeout, o.checkStandby)
	}
	catchUp := time.Since(faultsEnded)
	err = errors.Join(
		unequal,
		o.checkHistory(),
		o.checkPeoplesCommits(),
		o.checkSecrecy(),
		e.replicas[0].Alive(),
		e.replicas[1].Alive(),
		e.tunnel.agent.Alive(),
	)
	if err != nil {
		return err
	}
	fmt.Printf("Seed %d passed: %d faults, %d of the tunnel and %d of the standby, %d writes, %d commits; "+
		"settled in %.0f s.\n",
		e.seed, faults, tunnelFaults, standbyFaults, e.journal.lastSerial, o.commits, catchUp.Seconds())
	fmt.Printf("  %d commits name an author from audit events, and %d from admission.\n", o.fromAudit, o.fromAdmission)
	return nil
}
