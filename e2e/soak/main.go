// Soak runs seeded campaigns of overlapping faults on real processes, while users
// edit several clusters, and then holds the repository against what they did.
//
// A seed fixes which faults and edits are drawn, though not how they interleave.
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
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// settleTime covers a silent connection's 45 s, a dead replica's 15 s and an idle branch's 30 s.
const settleTime = 150 * time.Second

func main() {
	first := flag.Uint64("seed", 1, "the first seed")
	seeds := flag.Uint64("seeds", 10, "how many seeds to run")
	faults := flag.Int("faults", 24, "faults for each seed")
	broken := flag.String("break", "", "break the engine on purpose: "+breakNames())
	flag.Parse()
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	binary, err := buildHub(ctx, *broken)
	for seed := *first; seed < *first+*seeds && binary != "" && ctx.Err() == nil; seed++ {
		if failure := campaign(ctx, binary, seed, *faults); failure != nil {
			fmt.Printf("Seed %d FAILED:\n%.4000s\n", seed, failure)
			err = errors.Join(err, fmt.Errorf("seed %d failed; run it again with make soak SEED=%[1]d SEEDS=1 FAULTS=%d", seed, *faults))
		}
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	stop()
}

func campaign(ctx context.Context, binary string, seed uint64, faults int) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w := &world{ctx: ctx, seed: seed, binary: binary, journal: &journal{entries: map[object][]entry{}}}
	if w.Fleet, err = fleet.Start(ctx, os.Stdout); err != nil {
		return err
	}
	defer w.Stop()
	if err := w.start(); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(w.keepEvidence(), err)
		}
	}()

	editing, stopEditing := context.WithCancel(ctx)
	var users sync.WaitGroup
	for i, user := range []string{fleet.Alice, fleet.Bob, fleet.Admin} {
		users.Go(func() { w.edit(editing, user, w.random(uint64(i)+1)) })
	}
	err = w.injectFaults(faults)
	stopEditing()
	if users.Wait(); err != nil {
		return err
	}

	o, calm := &oracle{world: w}, time.Now()
	unequal := fleet.Await(ctx, settleTime, o.checkEqual)
	settled := time.Since(calm)
	if err := errors.Join(unequal, o.checkHistory(), o.checkPeople(), o.checkSecrecy(), w.replicas[0].Alive(), w.replicas[1].Alive()); err != nil {
		return err
	}
	fmt.Printf("Seed %d passed: %d faults, %d writes, %d commits of which %d name an author; settled in %.0f s.\n",
		seed, faults, w.journal.writes, o.commits, o.attributed, settled.Seconds())
	return nil
}
