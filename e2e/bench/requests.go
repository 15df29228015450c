package main

import (
	"regexp"
	"strconv"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// request is one sort of request to an API server. Its verb is in capitals.
type request struct{ verb, resource string }

// requestCounts says how many of each an API server has answered, from any client.
type requestCounts map[request]int64

var requestSeries = regexp.MustCompile(`(?m)^apiserver_request_total\{.*[,{]resource="([^"]*)".*,verb="(\w+)".* (\S+)$`)

// countRequests reads an API server's metrics.
func (b *bench) countRequests(cluster *fleet.Cluster) requestCounts {
	metrics := mustGet(cluster.Clientset.RESTClient().Get().AbsPath("/metrics").DoRaw(b.ctx))
	counts := requestCounts{}
	for _, match := range requestSeries.FindAllStringSubmatch(string(metrics), -1) {
		counts[request{verb: match[2], resource: match[1]}] += int64(mustGet(strconv.ParseFloat(match[3], 64)))
	}
	return counts
}

func (c requestCounts) since(earlier requestCounts) requestCounts {
	later := requestCounts{}
	for r, n := range c {
		later[r] = n - earlier[r]
	}
	return later
}

func (c requestCounts) sum(selects func(request) bool) (total int64) {
	for r, n := range c {
		if selects(r) {
			total += n
		}
	}
	return total
}
