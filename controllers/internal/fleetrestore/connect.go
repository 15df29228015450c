package fleetrestore

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/providers/lease"
)

const (
	// requestTimeout is longer than the 30 s that an admission webhook may take.
	requestTimeout = 40 * time.Second
	// silenceTime is how long a request must have waited before it failed, for its cluster to count as silent.
	silenceTime = 10 * time.Second
)

var errSilent = errors.New("the cluster has stopped answering")

// connection is the result of an attempt to reach a cluster as its restore account.
type connection struct {
	problem             *status.Finding
	cluster             *live.Cluster
	clusterID, revision string
	made                time.Time
	// isSilent is that of the cluster's guard.
	isSilent *atomic.Bool
}

// connect keeps the clients of the last connection while the credential is the same.
func (r *Reconciler) connect(ctx context.Context, provider *api.ClusterProvider, last connection) connection {
	account, err := r.Connector.Connect(ctx, provider)
	if problem, isFinding := errors.AsType[status.Finding](err); isFinding {
		return connection{problem: &problem}
	}
	next := last
	if err == nil && (last.cluster == nil || account.Revision != last.revision) {
		isSilent := &atomic.Bool{}
		account.Config.Timeout = requestTimeout
		account.Config.Wrap(func(transport http.RoundTripper) http.RoundTripper {
			return guard{next: transport, leads: r.Coordinator.Leads, isSilent: isSilent, silenceTime: silenceTime}
		})
		next.isSilent = isSilent
		next.cluster, err = live.NewCluster(account.Config)
	}
	if err != nil {
		return connection{problem: new(status.Retrying(api.ConnectionFailedReason, "%v", err))}
	}
	next.isSilent.Store(false)
	next.clusterID, next.revision, next.made = account.ClusterID, account.Revision, time.Now()
	return next
}

// guard refuses the requests that must not be sent. A replica that wakes from a pause must not write an old commit
// over the new leader's. And a cluster that has gone silent must not hold its place in a rollout while each of a run's
// requests times out.
type guard struct {
	next        http.RoundTripper
	leads       func() bool
	isSilent    *atomic.Bool
	silenceTime time.Duration
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	switch {
	case !g.leads():
		return nil, refuse(request, lease.ErrFenced)
	case g.isSilent.Load():
		return nil, refuse(request, errSilent)
	}
	start := time.Now()
	response, err := g.next.RoundTrip(request)
	if err != nil && time.Since(start) >= g.silenceTime {
		g.isSilent.Store(true)
	}
	return response, err
}

// refuse closes the body, as a RoundTripper must.
func refuse(request *http.Request, cause error) error {
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return cause
}
