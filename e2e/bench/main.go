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
		{"scale", benchScale}, {"startup", benchStartUp}, {"pack", benchPack}, {"thousand", benchThousand},
		{"wildcard", benchWildcard}, {"churn", benchChurn}}
}

func main() {
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	chosen := benchmarks()
	if names := os.Args[1:]; len(names) > 0 {
		var known []string
		for _, b := range chosen {
			known = append(known, b.name)
		}
		for _, name := range names {
			if !slices.Contains(known, name) {
				fmt.Fprintf(os.Stderr, "There is no benchmark %q. The names are: %s\n", name, strings.Join(known, " "))
				os.Exit(2)
			}
		}
		chosen = slices.DeleteFunc(chosen, func(b benchmark) bool { return !slices.Contains(names, b.name) })
	}
	table := &table{}
	// A run is long, so one that fails still shows what it has.
	defer func() {
		must(table.print(os.Stdout))
		plot := filepath.Join(fleet.Root(), "bin", "performance.svg")
		must(os.WriteFile(plot, []byte(table.plot()), 0o600))
		fmt.Println("\nThe plot is", plot)
	}()
	for _, b := range chosen {
		fmt.Println("Running", b.name)
		measure(ctx, b, table)
	}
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
