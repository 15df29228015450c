package main

import (
	"os"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/e2e/bench/internal/fleethistory"
	"github.com/backflow-hub/backflow/e2e/fleet"
)

// benchHubUI measures the hub's page on the history in b.repo. Each cluster's folder gets a target with no rule, which
// leaves its files alone. One more target mirrors the ConfigMaps whose arrival is timed.
func (b *bench) benchHubUI(past *pastFleet) {
	b.start()
	b.hub.Terminate()
	concurrently(fleethistory.Clusters, func(i int) error {
		b.apply(`
apiVersion: configbutler.ai/v1alpha3
kind: GitTarget
metadata: {name: %[1]s, namespace: bench}
spec: {providerRef: {name: git}, clusterProviderRef: {name: %[1]s}, branch: main, path: %[2]s}`,
			clusterName(i), fleethistory.Folder(i))
		return b.hub.Join(b.ctx, clusterName(i), b.cluster.Kubeconfig(b.cluster.Token(fleet.Admin)))
	})
	b.startHub()
	b.mirror("", "{resources: [configmaps]}")
	for i := range fleethistory.Clusters {
		must(b.cluster.AwaitReady(b.ctx, "GitTarget", namespace, clusterName(i)))
	}
	idle := readMemory(b.hub.Process, "VmHWM")
	b.hub.Terminate()

	site := &site{ctx: b.ctx, started: time.Now()}
	site.page = mustGet(b.hub.StartWithPage(b.ctx, strings.Fields(os.Getenv("HUB_FLAGS"))...))
	site.process = b.hub.Process
	b.reportIndexing("hub", site, past)
	b.reportPages("hub", site, past)
	b.reportOtherPages("hub", site)
	b.reportArrivalFromHub(site)
	b.reportAddedMemory("hub", site, idle, "without the page")
}
