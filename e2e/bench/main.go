// Bench measures the real binary against a real API server and Git server.
// Its arguments pick the benchmarks to run; the default is all.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

type benchmark struct {
	name string
	run  func(*bench)
}

func benchmarks() []benchmark {
	return []benchmark{{"folder", benchFolder}, {"secrets", benchSecrets}, {"authors", benchAuthors},
		{"handwritten", benchHandWritten}, {"overlay", benchOverlay}, {"fleet", benchFleet}, {"restore", benchRestore}, {"log", benchLog},
		{"scale", benchScale}, {"startup", benchStartUp}, {"pack", benchPack}, {"thousand", benchThousand}, {"churn", benchChurn}}
}

func main() {
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	table := &table{}
	ran := false
	for _, b := range benchmarks() {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], b.name) {
			fmt.Println("Running", b.name)
			measure(ctx, b, table)
			ran = true
		}
	}
	if !ran {
		must(fmt.Errorf("there is no benchmark %q", strings.Join(os.Args[1:], " ")))
	}
	must(table.print(os.Stdout))
	plot := filepath.Join(fleet.Root(), "bin", "performance.svg")
	must(os.WriteFile(plot, []byte(table.plot()), 0o600))
	fmt.Println("\nThe plot is", plot)
}

// measure gives each benchmark a fleet of its own.
func measure(ctx context.Context, benchmark benchmark, table *table) {
	f := need(fleet.Start(ctx, os.Stdout))
	defer f.Stop()
	benchmark.run(newBench(ctx, f, table))
}

// must and need end the run, through the deferred calls that stop its servers.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func need[T any](value T, err error) T {
	must(err)
	return value
}
