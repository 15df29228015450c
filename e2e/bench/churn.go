package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// benchChurn makes, edits and deletes objects under ever new names, and compares the last five minutes with the second five.
func benchChurn(b *bench) {
	const clusters, objects, length, part = 10, 100, 30 * time.Minute, 5 * time.Minute
	metrics := fleet.FreeAddress()
	b.mirrorFleet(clusters, objects, "configmaps", "--metrics-bind-address", metrics, "--metrics-insecure")
	gauges := []struct{ work, metric, format string }{
		{"resident memory", "process_resident_memory_bytes", "%.0f MiB"}, {"goroutines", "go_goroutines", "%.0f"}, {"open files", "process_open_fds", "%.0f"}}
	samples := map[string][length / part][]float64{}
	random, oldest, started := rand.New(rand.NewPCG(1, 1)), make([]int, clusters), time.Now()
	for i, tick := 0, time.Tick(100*time.Millisecond); time.Since(started) < length; i++ {
		c := random.IntN(clusters)
		must(b.cluster.Update(b.ctx, setting(c, oldest[c]+random.IntN(objects), fmt.Sprint(i))))
		if i%2 == 0 {
			must(client.IgnoreNotFound(b.cluster.Delete(b.ctx, setting(c, oldest[c], ""))))
			must(b.cluster.Create(b.ctx, setting(c, oldest[c]+objects, "new")))
			oldest[c]++
		}
		if at := time.Since(started) / part; i%50 == 0 && at < length/part {
			response, err := http.Get("http://" + metrics + "/metrics")
			must(err)
			text := need(io.ReadAll(response.Body))
			must(response.Body.Close())
			for _, g := range gauges {
				parts := samples[g.metric]
				parts[at] = append(parts[at], need(strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + g.metric + ` (.*)$`).FindSubmatch(text)[1]), 64)))
				samples[g.metric] = parts
			}
		}
		<-tick
	}
	// Flat figures prove nothing of a hub that has stopped mirroring.
	b.awaitGit(func() bool {
		files := need(b.repo.Files("main"))
		for c, first := range oldest {
			if files[fmt.Sprintf("clusters/%s/%[1]s/configmaps/setting-%d.yaml", member(c), first+objects-1)] == "" {
				return false
			}
		}
		return len(files) == clusters*objects
	})
	for _, g := range gauges {
		middle := func(values []float64) figure {
			f := figure{slices.Sorted(slices.Values(values))[len(values)/2], g.format}
			if g.format == mebibytes(0).format {
				return f.times(1.0 / (1 << 20))
			}
			return f
		}
		early, late := middle(samples[g.metric][1]), middle(samples[g.metric][length/part-1])
		b.add(row{g.work + " after 30 minutes of churn", late, early, early.times(1.1), "in minutes 5 to 10"})
	}
}
