package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

const (
	churnClusters = 10
	churnObjects  = 100
	churnLength   = 30 * time.Minute
	// churnPeriod is how long a stretch of samples gives one median.
	churnPeriod  = 5 * time.Minute
	churnPeriods = int(churnLength / churnPeriod)
)

// gauge is one of the hub's metrics, which must not grow under churn.
type gauge struct {
	name, metric string
	toFigure     func(value float64) figure
	samples      [churnPeriods][]float64
}

func (g *gauge) median(period int) figure {
	sorted := slices.Sorted(slices.Values(g.samples[period]))
	return g.toFigure(sorted[len(sorted)/2])
}

// benchChurn makes, edits and deletes objects under ever new names. It compares the last five minutes with the second
// five.
func benchChurn(b *bench) {
	metricsAddress := fleet.FreeAddress()
	b.mirrorFleet(churnClusters, churnObjects, "configmaps",
		"--metrics-bind-address", metricsAddress, "--metrics-insecure")
	fromBytes := func(bytes float64) figure { return mebibytes(bytes / (1 << 20)) }
	gauges := []*gauge{
		{name: "resident memory", metric: "process_resident_memory_bytes", toFigure: fromBytes},
		{name: "goroutines", metric: "go_goroutines", toFigure: count[float64]},
		{name: "open files", metric: "process_open_fds", toFigure: count[float64]},
	}

	random := rand.New(rand.NewPCG(1, 1))
	// oldest is the number of each cluster's oldest object.
	oldest := make([]int, churnClusters)
	started := time.Now()
	tick := time.Tick(100 * time.Millisecond)
	for step := 0; time.Since(started) < churnLength; step++ {
		cluster := random.IntN(churnClusters)
		edited := oldest[cluster] + random.IntN(churnObjects)
		must(b.cluster.Update(b.ctx, configMap(cluster, edited, fmt.Sprint(step))))
		if step%2 == 0 {
			must(client.IgnoreNotFound(b.cluster.Delete(b.ctx, configMap(cluster, oldest[cluster], ""))))
			must(b.cluster.Create(b.ctx, configMap(cluster, oldest[cluster]+churnObjects, "new")))
			oldest[cluster]++
		}
		period := int(time.Since(started) / churnPeriod)
		if step%50 == 0 && period < churnPeriods {
			sampleGauges(metricsAddress, gauges, period)
		}
		<-tick
	}
	// A hub that has stopped mirroring has flat figures too.
	b.awaitGit(func() bool { return b.hasNewestObjects(oldest) })

	for _, g := range gauges {
		early := g.median(1)
		b.add(row{
			work:     g.name + " after 30 minutes of churn",
			measured: g.median(churnPeriods - 1),
			baseline: early,
			against:  "in minutes 5 to 10",
			limit:    early.times(1.1),
		})
	}
}

func sampleGauges(metricsAddress string, gauges []*gauge, period int) {
	metrics := readMetrics(metricsAddress)
	for _, g := range gauges {
		g.samples[period] = append(g.samples[period], metricValue(metrics, g.metric))
	}
}

// hasNewestObjects reports whether Git has each cluster's newest object, and no more files than there are objects.
func (b *bench) hasNewestObjects(oldest []int) bool {
	files := mustGet(b.repo.Files("main"))
	for cluster, first := range oldest {
		path := fmt.Sprintf("clusters/%s/%[1]s/configmaps/setting-%d.yaml", clusterName(cluster), first+churnObjects-1)
		if files[path] == "" {
			return false
		}
	}
	return len(files) == churnClusters*churnObjects
}
