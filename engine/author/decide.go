package author

import (
	"time"

	"github.com/backflow-hub/backflow/engine/commit"
)

// firstEventWait is how long a change waits on a route that has never had an event, since its own may be the first.
// An API server that is set up by backflow audit-config sends it within 50 ms.
const firstEventWait = time.Second

// auditWait returns how long a change waits for an audit event. Named says that admission has found its author.
func (r *route) auditWait(options Options, named bool, now time.Time) time.Duration {
	switch {
	case r == nil:
		return 0
	case named:
		// An audit event can still add who impersonated the user. That is worth a wait only while events are coming.
		if now.Sub(r.lastHeard) > options.TTL && now.Sub(r.heardBefore) > options.TTL {
			return 0
		}
	case r.isUnheard() && r.silent:
		return 0
	case r.isUnheard():
		return min(options.Grace, firstEventWait)
	}
	return options.Grace
}

// isUnheard reports whether the route is known never to have had an event.
func (r *route) isUnheard() bool {
	return r.pastKnown && r.heardBefore.IsZero() && r.lastHeard.IsZero()
}

// combine returns the author that both kinds of fact leave. The audit proof may be nil.
func combine(audit *fact, admission admissionVerdict) (_ commit.Author, resolved bool) {
	named := admission.result == admissionNamed
	switch {
	case audit != nil && named && audit.author.Value().Username != admission.user.Username:
		return commit.Unresolved(), false
	case audit != nil:
		return audit.author.Value(), true
	case named:
		return authorOfUser(admission.user), true
	}
	return commit.Unresolved(), false
}

// decide sets the author of a queue's entry if it can, and else returns when to try again at the latest. With flush,
// it always can.
func (r *Resolver) decide(cluster string, e *entry, flush bool, now time.Time) (deadline time.Time) {
	if e.admission.result == "" || e.admission.result == admissionPending {
		e.admission = r.askAdmission(cluster, e.change)
	}
	deadline = e.change.observedAt.Add(r.options.Grace)
	if e.admission.result == admissionPending && !flush && now.Before(deadline) {
		return deadline
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	route := r.routes.byCluster[cluster]
	named := e.admission.result == admissionNamed
	deadline = e.change.observedAt.Add(route.auditWait(r.options, named, now))
	waitOver := flush || !now.Before(deadline)
	var proof *fact
	if route != nil {
		// A match by time alone counts only after a full wait, since another user's event may be on its way.
		graceOver := flush || now.Sub(e.change.observedAt) >= r.options.Grace
		proof = route.findProof(e.change, graceOver, now.Add(-r.options.TTL))
		route.silent = route.silent || waitOver && !named && route.isUnheard()
	}
	if proof == nil && !waitOver {
		return deadline
	}

	var resolved bool
	e.author, resolved = combine(proof, e.admission)
	e.decided = true
	if e.release == nil {
		r.count(resolved, e.admission)
	}
	return time.Time{}
}

func (r *Resolver) count(resolved bool, admission admissionVerdict) {
	result := "unresolved"
	if resolved {
		result = "resolved"
	}
	r.attributionsTotal.WithLabelValues(result).Inc()
	if admission.result != "" {
		r.admissionTotal.WithLabelValues(string(admission.result)).Inc()
	}
}
