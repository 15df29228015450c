package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/backflow-hub/backflow/internal/view"
)

// maxProblems is the most problems to list for one cluster.
const maxProblems = 5

func (s *server) addFleetTool() {
	tool[fleetArguments, fleet]{
		name: "get_fleet", title: "Show the mirrors' health", pageSize: 50, read: s.getFleet,
		description: "Ask the hub whether each cluster is being mirrored, those with problems first, and list the " +
			"pull requests that propose hand edits, and each standby's commit, lag and first failure. Use it when " +
			"a cluster's history seems to have stopped, or to learn whether a standby is up to date. It " +
			"says nothing of the health of the clusters' own workloads.",
	}.addTo(s)
}

type fleetArguments struct {
	HubNamespace string `json:"hubNamespace,omitempty" jsonschema:"Only the mirrors of this namespace of the hub."`
	Limit        int    `json:"limit,omitempty" jsonschema:"The most items of each list."`
}

type fleet struct {
	remarks
	Total        int                 `json:"total" jsonschema:"How many clusters there are."`
	Ready        int                 `json:"ready" jsonschema:"How many of them have no problem."`
	Clusters     []view.Cluster      `json:"clusters"`
	Problems     []view.Problem      `json:"problems" jsonschema:"Those that belong to no cluster."`
	PullRequests []*view.PullRequest `json:"pullRequests" jsonschema:"The open ones first."`
	Restores     []view.FleetRestore `json:"restores,omitempty" jsonschema:"The FleetRestores, with their standbys."`
}

func (s *server) getFleet(ctx context.Context, arguments fleetArguments, values url.Values) (fleet, error) {
	limit, err := strconv.Atoi(values.Get("limit"))
	if err != nil || limit < 1 {
		return fleet{}, errors.New("limit: it must be at least 1")
	}
	whole, err := s.Fleet(ctx, arguments.HubNamespace)
	return newFleet(whole, limit), err
}

func newFleet(whole view.Fleet, limit int) fleet {
	var notes []string
	noteMore := func(more int, what string) {
		if more > 0 {
			notes = append(notes, fmt.Sprintf("This leaves out %d of the %s.", more, what))
		}
	}
	answer := fleet{Total: len(whole.Clusters)}
	clusters := convert(whole.Clusters, func(c *view.Cluster) view.Cluster { return *c })
	for _, cluster := range clusters {
		if cluster.Ready {
			answer.Ready++
		}
	}
	slices.SortStableFunc(clusters, func(a, b view.Cluster) int { return len(b.Problems) - len(a.Problems) })

	var more int
	answer.Clusters, more = first(clusters, limit)
	noteMore(more, "clusters")
	answer.Problems, more = first(whole.Problems, limit)
	noteMore(more, "problems")
	answer.PullRequests, more = first(whole.PullRequests, limit)
	noteMore(more, "pull requests")
	for i := range answer.Clusters {
		cluster := &answer.Clusters[i]
		cluster.Problems, more = first(cluster.Problems, maxProblems)
		noteMore(more, "problems of "+cluster.Name)
	}
	answer.Restores, more = first(slices.Clone(whole.Restores), limit)
	noteMore(more, "FleetRestores")
	for i := range answer.Restores {
		restore := &answer.Restores[i]
		restore.Standbys, _ = first(restore.Standbys, limit)
		noteMore(restore.Unlisted(), "standbys of "+restore.Name)
	}
	answer.remarks = newRemarks(view.Progress{}, notes...)
	return answer
}
