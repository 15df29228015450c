package sink

import (
	"encoding/json"
	"slices"
	"time"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/internal/escape"
)

// The states of a Finding.
const (
	Appeared = "appeared"
	Cleared  = "cleared"
)

// The causes for which a Finding clears.
const (
	// Fixed means that the checks no longer find it.
	Fixed = "fixed"
	// Excepted means that an exception accepts it.
	Excepted = "excepted"
	// Unselected means that the PolicyCheck no longer has its target or its check.
	Unselected = "unselected"
)

// FindingDigest is what a PolicyCheck sends. Its JSON is part of the body of a webhook's request.
//
// Alertmanager ends an alert that is not sent again, so a digest for it has every open finding as Appeared.
type FindingDigest struct {
	// Namespace and Name are the PolicyCheck's.
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Counts are those of all findings that the digest is about, of which Findings has the first.
	Counts   FindingCounts `json:"counts"`
	Findings []Finding     `json:"findings"`
	// URL is that of the findings on the page. It may be empty.
	URL string `json:"url,omitempty"`
}

// Finding is one that has appeared or cleared. A cleared one has no message, commit or author.
type Finding struct {
	// ID is the same when the finding appears and when it clears.
	ID    string `json:"id"`
	State string `json:"state"`
	// Cause is empty unless the finding has cleared.
	Cause string `json:"cause,omitempty"`
	fleetapi.PolicyFinding
}

// FindingCounts are numbers of findings by their state.
type FindingCounts struct {
	Appeared int `json:"appeared"`
	Cleared  int `json:"cleared"`
}

// Total is the number of all findings.
func (c FindingCounts) Total() int { return c.Appeared + c.Cleared }

// Add adds a number of findings, which may be negative.
func (c *FindingCounts) Add(state string, number int) {
	if state == Cleared {
		c.Cleared += number
	} else {
		c.Appeared += number
	}
}

// omitted counts the findings that are not listed.
func (d FindingDigest) omitted() FindingCounts {
	rest := d.Counts
	for _, finding := range d.Findings {
		rest.Add(finding.State, -1)
	}
	return rest
}

// first returns a digest that lists only some findings.
func (d FindingDigest) first(shown int) FindingDigest {
	d.Findings = d.Findings[:shown]
	return d
}

// webhookFindings is the body of a webhook's request for findings.
type webhookFindings struct {
	FindingDigest
	Summary string `json:"summary"`
	// Omitted counts the findings that are not listed.
	Omitted int `json:"omitted"`
}

// encode returns the body of the request to a type of sink.
func (d FindingDigest) encode(sinkType string, now time.Time) ([]byte, error) {
	listed := len(d.Findings)
	switch sinkType {
	case slack:
		build := func(shown int) slackMessage { return newSlackParagraphs(d.title(), d.first(shown).paragraphs()) }
		return encodeMost(mostThatFit(listed, func(shown int) bool { return build(shown).hasRoom() }),
			maxSlackBytes, build)
	case teams:
		return encodeMost(listed, maxTeamsBytes, func(shown int) teamsMessage {
			return newCard(d.first(shown).paragraphs())
		})
	case Alertmanager:
		return json.Marshal(newFindingAlerts(d, now))
	}
	return encodeMost(listed, maxWebhookBytes, func(shown int) webhookFindings {
		part := d.first(shown)
		return webhookFindings{FindingDigest: part, Summary: d.title(), Omitted: part.omitted().Total()}
	})
}

// escaped returns a copy in which no text from a cluster, a policy or a commit is very long, or has a control or a
// direction character.
func (d FindingDigest) escaped() FindingDigest {
	d.Findings = slices.Clone(d.Findings)
	for i := range d.Findings {
		f := &d.Findings[i]
		for _, text := range []*string{
			&f.Cluster, &f.Target, &f.Group, &f.Kind, &f.Namespace, &f.Name, &f.Check, &f.Rule, &f.Field, &f.Message,
			&f.Author,
		} {
			*text = shorten(escape.Line(*text))
		}
	}
	return d
}
