// Package streams summarizes the state of a mirror's streams, for the status of targets and rules and for metrics.
package streams

import (
	"fmt"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/escape"
)

// Count counts types by their state, and names the first few that are not running.
func Count(types []watch.TypeStatus) api.RuleStreamsStatus {
	var counts api.RuleStreamsStatus
	for _, stream := range types {
		counts.Total++
		switch {
		case stream.State == watch.Running:
			counts.Ready++
			continue
		case stream.State >= watch.Failing:
			counts.Blocked++
		default:
			counts.Replaying++
		}
		if len(counts.PendingSample) < status.SampleSize {
			counts.PendingSample = append(counts.PendingSample, escape.Line(stream.Type.String()))
		}
	}
	counts.Summary = fmt.Sprintf("%d/%d", counts.Ready, counts.Total)
	return counts
}

// Finding returns the StreamsRunning condition for some of a subscription's types. It describes the worst of them.
func Finding(subscription watch.Status, types []watch.TypeStatus) status.Finding {
	switch {
	case !subscription.Resolved && subscription.Err != nil:
		return status.Retrying(api.WatchErrorReason, "%v", subscription.Err)
	case !subscription.Resolved:
		return status.Retrying(api.ReplayingReason, "discovering the cluster's types")
	case len(types) == 0:
		return status.True(api.NoResolvedTypesReason, "no type is selected")
	}

	var worst watch.TypeStatus
	for _, stream := range types {
		if stream.State > worst.State {
			worst = stream
		}
	}
	switch worst.State {
	case watch.Forbidden:
		forbidden := worst.Type.String()
		if worst.Type == catalog.HelmRelease() {
			forbidden = fmt.Sprintf("%s, which %s is derived from", catalog.Secret(), worst.Type.QualifiedName())
		}
		return status.Stalled(api.WatchNotPermittedReason,
			"allow the source's credential to list and watch %s, or take it out of the rule; "+
				"if the cluster was joined, run backflow join again, with --all-resources for Secrets; "+
				"if it has an agent, run helm upgrade on that, with allResources=true for Secrets: %v",
			forbidden, worst.Err)
	case watch.Failing:
		return status.Retrying(api.WatchErrorReason, "cannot watch %s: %v", worst.Type, worst.Err)
	case watch.Expired:
		return status.Retrying(api.ExpiredResourceVersionReason,
			"listing %s again, because the server has forgotten where the watch was", worst.Type)
	case watch.Starting:
		return status.Retrying(api.InitialReplayReason, "listing %s", worst.Type)
	case watch.Resuming:
		return status.Retrying(api.ResumeReplayReason, "replaying what happened to %s since the checkpoint", worst.Type)
	default:
		return status.True(api.AllStreamsReadyReason, "all %d types are being watched", len(types))
	}
}
