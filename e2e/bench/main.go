// Bench measures the real binary against a real API server and Git server.
// Its arguments pick the benchmarks to run; the default is all.
//
// A benchmark is a function that reports rows to a table, each with its goal. To add one, list it in benchmarks.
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
	return []benchmark{
		{"folder", benchFolder},
		{"secrets", benchSecrets},
		{"authors", benchAuthors},
		{"handwritten", benchHandWritten},
		{"overlay", benchOverlay},
		{"hotfix", benchHotfix},
		{"fleet", benchFleet},
		{"neighbours", benchNeighbours},
		{"policy", benchPolicy},
		{"restore", benchRestore},
		{"standby", benchStandby},
		{"log", benchLog},
		{"ui", benchUI},
		{"scale", benchScale},
		{"startup", benchStartUp},
		{"pack", benchPack},
		{"tunnel", benchTunnel},
		{"webhook", benchWebhook},
		{"agents", benchAgents},
		{"thousand", benchThousand},
		{"wildcard", benchWildcard},
		{"churn", benchChurn},
	}
}

// selectBenchmarks returns the named benchmarks in their usual order, or all of them if there are no names.
// It exits if a name is unknown.
func selectBenchmarks(names []string) []benchmark {
	all := benchmarks()
	if len(names) == 0 {
		return all
	}
	var known []string
	for _, b := range all {
		known = append(known, b.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			fmt.Fprintf(os.Stderr, "There is no benchmark %q. The names are: %s\n", name, strings.Join(known, " "))
			os.Exit(2)
		}
	}
	return slices.DeleteFunc(all, func(b benchmark) bool { return !slices.Contains(names, b.name) })
}

func main() {
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	chosen := selectBenchmarks(os.Args[1:])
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
	f := mustGet(fleet.Start(ctx, os.Stdout))
	defer f.Stop()
	benchmark.run(newBench(ctx, f, table))
}

// must ends the run on an error. It panics, so that the deferred calls stop the servers.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// mustGet is must for a call that also returns a value.
func mustGet[T any](value T, err error) T {
	must(err)
	return value
}
