package controllers

import (
	"cmp"
	"context"
	"crypto/tls"
	"time"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/author"
)

// Attribution configures the audit listener, and the wait for its facts.
type Attribution struct {
	Address string
	// TLS is nil for plain HTTP.
	TLS             *tls.Config
	MaxBody         int64
	RouteAnnotation string
	Grace, TTL      time.Duration
}

func (h *hub) setUpAudit(mgr manager.Manager) (err error) {
	a := h.Attribution
	if a == nil {
		return nil
	}
	if h.authors, err = author.NewBook(author.Options{Grace: a.Grace, TTL: a.TTL, Heard: h.queue.clusters.wakeName}, metrics.Registry); err != nil {
		return err
	}
	endpoint := author.Endpoint{Book: h.authors, MaxBody: a.MaxBody, RouteAnnotation: a.RouteAnnotation, Shared: h.Valkey}
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		return endpoint.Serve(log.IntoContext(ctx, mgr.GetLogger().WithName("audit")), a.Address, a.TLS)
	}))
}

// followAudit opens the provider's route, and notes its last event at most once a minute.
func (h *hub) followAudit(p *api.ClusterProvider) {
	h.authors.Route(p.Name, cmp.Or(ptr.Deref(p.Spec.Attribution, api.Attribution{}).AuditRoute, p.Name))
	heard, noted := h.authors.LastHeard(p.Name), p.Status.LastAuditEventTime
	if !heard.IsZero() && (noted == nil || heard.Sub(noted.Time) >= time.Minute) {
		p.Status.LastAuditEventTime = new(inSeconds(heard))
	}
}
