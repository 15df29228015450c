package controllers

import (
	"fmt"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/escape"
)

// summarizeStreams counts some of a subscription's types, and reports the worst.
func summarizeStreams(s watch.Status, types []watch.TypeStatus) (api.RuleStreamsStatus, finding) {
	var streams api.RuleStreamsStatus
	var worst watch.TypeStatus
	for _, t := range types {
		switch streams.Total++; {
		case t.State == watch.Running:
			streams.Ready++
			continue
		case t.State >= watch.Failing:
			streams.Blocked++
		default:
			streams.Replaying++
		}
		if len(streams.PendingSample) < sampleSize {
			streams.PendingSample = append(streams.PendingSample, escape.Line(t.Type.String()))
		}
		if t.State > worst.State {
			worst = t
		}
	}
	streams.Summary = fmt.Sprintf("%d/%d", streams.Ready, streams.Total)

	switch {
	case !s.Resolved && s.Err != nil:
		return streams, retrying(api.WatchErrorReason, "%v", s.Err)
	case !s.Resolved:
		return streams, retrying(api.ReplayingReason, "discovering the cluster's types")
	case len(types) == 0:
		return streams, holds(api.NoResolvedTypesReason, "no type is selected")
	}
	switch worst.State {
	case watch.Forbidden:
		return streams, refused(api.WatchNotPermittedReason, "allow the source's credential to list and watch %s, or take it out of the rule; "+
			"if the cluster was joined, run backflow join again, with --all-resources for Secrets: %v", worst.Type, worst.Err)
	case watch.Failing:
		return streams, retrying(api.WatchErrorReason, "cannot watch %s: %v", worst.Type, worst.Err)
	case watch.Expired:
		return streams, retrying(api.ExpiredResourceVersionReason, "listing %s again, because the server has forgotten where the watch was", worst.Type)
	case watch.Starting:
		return streams, retrying(api.InitialReplayReason, "listing %s", worst.Type)
	case watch.Resuming:
		return streams, retrying(api.ResumeReplayReason, "replaying what happened to %s since the checkpoint", worst.Type)
	default:
		return streams, holds(api.AllStreamsReadyReason, "all %d types are being watched", streams.Total)
	}
}
