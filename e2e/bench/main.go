// Bench measures the real binary against a real API server and Git server.
// Its arguments pick the benchmarks to run; the default is all.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"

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
		{"log", benchLog},
		{"handwritten", benchHandWritten}, {"overlay", benchOverlay}, {"fleet", benchFleet}, {"restore", benchRestore}}
}

func main() {
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, "\nWORK\tMEASURED\tGOAL")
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
	must(table.Flush())
}

// measure gives each benchmark a fleet of its own.
func measure(ctx context.Context, benchmark benchmark, table *tabwriter.Writer) {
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
