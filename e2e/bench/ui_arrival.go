package main

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/e2e/bench/internal/fleethistory"
)

// reportArrival reads the stream that an open timeline reads. create must have an object of the given name pushed.
// pushed is called once that has arrived, and returns the time of the push.
func (b *bench) reportArrival(work string, site *site, create func(name string), pushed func() time.Time) {
	ctx, cancel := context.WithTimeout(b.ctx, 2*time.Minute)
	defer cancel()
	stream, err := site.page.Open(ctx, "/live")
	must(err)
	defer func() { _ = stream.Body.Close() }()
	lines := bufio.NewReader(stream.Body)
	await := func(text string) {
		for line := ""; !strings.Contains(line, text); {
			line = mustGet(lines.ReadString('\n'))
		}
	}
	await("event: ready")

	var times []time.Duration
	for i := range 9 {
		// The odd length spreads the pushes over the period of any polling.
		time.Sleep(time.Second + time.Duration(i)*37*time.Millisecond)
		name := fmt.Sprint("arrival-", i)
		create(name)
		await(name)
		arrived := time.Now()
		times = append(times, max(0, arrived.Sub(pushed())))
	}
	b.add(row{
		work:     work + ", at most",
		measured: milliseconds(percentile(times, 100)),
		baseline: milliseconds(percentile(times, 50)),
		against:  "median",
		limit:    milliseconds(arrivalGoal),
	})
}

func (b *bench) reportArrivalByHand(site *site, past *pastFleet) {
	var pushed time.Time
	b.reportArrival("ui: from a push to an open page", site,
		func(name string) { pushed = b.pushByHand(past, name) }, func() time.Time { return pushed })
}

func (b *bench) reportArrivalFromHub(site *site) {
	var created time.Time
	b.reportArrival("hub: from its push to an open page", site, func(name string) {
		created = time.Now()
		meta := metav1.ObjectMeta{Namespace: namespace, Name: name}
		must(b.cluster.Create(b.ctx, &corev1.ConfigMap{ObjectMeta: meta}))
	}, func() time.Time { return created.Add(b.awaitPush(created)) })
}

// pushByHand returns the time at which git push started.
func (b *bench) pushByHand(past *pastFleet, name string) time.Time {
	stream := &importStream{}
	stream.printf("commit refs/heads/next\ncommitter A <a@example.com> %d +0000\ndata 0\nfrom refs/heads/main^0\n",
		time.Now().Unix())
	stream.addFile(fmt.Sprintf("%s/shop/configmaps/%s.yaml", fleethistory.Folder(0), name),
		fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  namespace: shop\n", name))
	b.fastImport(past.repo.Dir, stream)
	started := time.Now()
	mustGet(past.repo.Git("push", "--quiet", ".", "next:main"))
	return started
}
