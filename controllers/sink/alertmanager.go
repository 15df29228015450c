package sink

import (
	"net/url"
	"strings"
	"time"
)

const (
	// AlertRefresh is the longest that a firing alert may go without being sent again.
	AlertRefresh = time.Minute
	// alertLifetime outlasts a restart of the hub, and ends the alert of a check that was deleted.
	alertLifetime = 5 * AlertRefresh
)

type alert struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	// Alertmanager keeps the earliest start. With none, it would take the end for it.
	StartsAt time.Time `json:"startsAt"`
	EndsAt   time.Time `json:"endsAt"`
}

// alertOf keeps all that may change out of the labels, which are the alert's identity.
func alertOf(m Message, now time.Time) alert {
	a := alert{
		Labels:      map[string]string{"alertname": "BackflowDrift", "severity": "warning", "namespace": m.Namespace, "driftcheck": m.Name},
		Annotations: map[string]string{"target": m.Target, "summary": m.Summary, "description": strings.Join(m.lines(), "\n")},
		StartsAt:    now, EndsAt: now,
	}
	if !m.InSync {
		a.EndsAt = now.Add(alertLifetime)
	}
	return a
}

func alertsURL(base *url.URL) *url.URL {
	const endpoint = "/api/v2/alerts"
	u := *base
	u.Path, u.RawPath = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), endpoint)+endpoint, ""
	return &u
}
