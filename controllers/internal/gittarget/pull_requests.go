package gittarget

import (
	"errors"
	"slices"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/gitprovider"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/forge"
	"github.com/backflow-hub/backflow/internal/hosthttp"
)

// reportPullRequests sets the status of a target with spec.pullRequest. After a restart, the stored list stays until
// the host's has been read.
func reportPullRequests(target *api.GitTarget, report *status.Report, requests engine.PullRequestStatus) {
	if !report.Has(api.PullRequestsSyncedCondition) {
		report.Set(api.PullRequestsSyncedCondition, pullRequestsFinding(requests))
	}
	if !requests.Synced {
		return
	}
	out := &target.Status
	out.HeldBackPullRequests = int32(requests.HeldBack)
	out.PullRequests = nil
	for _, request := range requests.Requests[:min(len(requests.Requests), api.MaxListedPullRequests)] {
		out.PullRequests = append(out.PullRequests, api.PullRequest{
			Number:       int64(request.Number),
			URL:          status.Text(request.URL),
			Author:       status.Text(request.Author),
			State:        api.PullRequestState(request.State),
			Branch:       status.Text(request.Branch),
			NoLongerLive: request.Reverted,
			Problem:      status.Text(request.Problem),
		})
	}
}

// noForgeFinding is the PullRequestsSynced condition of a target whose provider cannot call its host's API.
func noForgeFinding(cause error) status.Finding {
	if problem, restricted := gitprovider.RestrictedBy(cause); restricted {
		return problem
	}
	return status.Stalled(api.ForgeNotConfiguredReason, "no pull request can be opened; %v", cause)
}

// pullRequestsFinding is the PullRequestsSynced condition of a target that has a forge.
func pullRequestsFinding(requests engine.PullRequestStatus) status.Finding {
	troubled := slices.IndexFunc(requests.Requests, func(r engine.PullRequest) bool {
		return r.State == forge.Open && r.Problem != ""
	})
	switch {
	case requests.Err != nil:
		return hostFailureFinding(requests.Err)
	case !requests.Synced:
		return status.Pending(meta.ProgressingReason, "reading the host's pull requests")
	case requests.HeldBack > 0:
		return status.Stalled(api.PullRequestsHeldBackReason,
			"%d pull request(s) are held back, because at most 20 may be open; merge or close some",
			requests.HeldBack)
	case troubled >= 0:
		// The other requests go on, so the target stays Ready.
		request := requests.Requests[troubled]
		return status.False(api.PullRequestNeedsAttentionReason, "pull request %d: %s", request.Number, request.Problem)
	}
	return status.True(meta.SucceededReason, "the host has a pull request for each change")
}

func hostFailureFinding(err error) status.Finding {
	_, refused := errors.AsType[remote.Refusal](err)
	reply, _ := errors.AsType[hosthttp.StatusError](err)
	until := reply.RetryAt.UTC().Format(time.RFC3339)
	switch {
	case refused:
		return status.Stalled(api.PullRequestFailedReason, "%v", err)
	case reply.RetryAt.IsZero():
		return status.Retrying(api.PullRequestFailedReason, "%v", err)
	case reply.RateLimited:
		return status.Retrying(api.RateLimitedReason, "waiting for the host's rate limit until %s: %v", until, err)
	}
	return status.Retrying(api.PullRequestFailedReason, "waiting for the host until %s: %v", until, err)
}
