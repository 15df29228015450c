package sink

import (
	"cmp"
	"maps"
	"net/url"
	"strings"
	"time"
)

const (
	// AlertRefresh is the longest that a firing alert may go without being sent again.
	AlertRefresh = time.Minute
	// alertLifetime outlasts a restart of the hub, and ends the alert of a check that was deleted.
	alertLifetime = 5 * AlertRefresh
	// changeLifetime outlasts Alertmanager's default group_interval, within which an alert could end unseen.
	changeLifetime = 15 * time.Minute
	// maxAlertBytes is small because Alertmanager keeps each alert in memory, and passes it on to chats and pagers.
	maxAlertBytes = 12_000
)

type alert struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	// Alertmanager keeps the earliest StartsAt that it is sent. Without one, it would use EndsAt.
	StartsAt time.Time `json:"startsAt"`
	EndsAt   time.Time `json:"endsAt"`
	// GeneratorURL is where Alertmanager links to.
	GeneratorURL string `json:"generatorURL,omitempty"`
}

// newAlert keeps whatever may change out of the labels, because they identify the alert.
func newAlert(n notice, now time.Time) alert {
	a := alert{
		Labels:      map[string]string{"severity": "warning"},
		Annotations: map[string]string{"summary": n.summary, "description": strings.Join(n.lines, "\n")},
		StartsAt:    now,
		EndsAt:      now.Add(alertLifetime),
	}
	maps.Copy(a.Labels, n.labels)
	maps.Copy(a.Annotations, n.annotations)
	if n.cleared {
		a.EndsAt = now
	}
	return a
}

// newChangeAlert makes each digest an alert of its own, so that each is passed on. Alertmanager's templates put
// annotations into a chat unescaped.
func newChangeAlert(digest Digest, now time.Time) alert {
	var lines []string
	var firstLink string
	for _, part := range digest.paragraphs()[1:] {
		for _, line := range part.lines {
			lines = append(lines, breakMarkup(line))
		}
		for _, link := range part.links {
			lines = append(lines, link.label+": "+link.address)
			firstLink = cmp.Or(firstLink, link.address)
		}
	}
	return alert{
		Labels: map[string]string{
			"alertname":   "BackflowChange",
			"severity":    "info",
			"namespace":   digest.Namespace,
			"changealert": digest.Name,
			"digest":      digest.ID,
		},
		Annotations: map[string]string{
			"summary":     breakMarkup(digest.headline()),
			"description": strings.Join(lines, "\n"),
		},
		StartsAt:     now,
		EndsAt:       now.Add(changeLifetime),
		GeneratorURL: firstLink,
	}
}

// alertsURL accepts Alertmanager's address with or without the path of its API.
func alertsURL(base *url.URL) *url.URL {
	const endpoint = "/api/v2/alerts"
	prefix := strings.TrimSuffix(strings.TrimSuffix(base.Path, "/"), endpoint)
	address := *base
	address.Path = prefix + endpoint
	address.RawPath = ""
	return &address
}
