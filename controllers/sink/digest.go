package sink

import (
	"slices"
	"time"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// The actions of a Change.
const (
	Created = "created"
	Changed = "changed"
	Deleted = "deleted"
)

// maxTextBytes bounds each text from a cluster or a commit, so that one change always fits in a message.
const maxTextBytes = 400

// Digest is what a ChangeAlert sends: one change or many. Its JSON is part of the body of a webhook's request.
type Digest struct {
	// Namespace and Name are the alert's.
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// ID is the same when the same changes are sent again.
	ID string `json:"id"`
	// Counts are those of all changes, of which Changes has the first.
	Counts  Counts   `json:"counts"`
	Changes []Change `json:"changes"`
	// Notices say why changes may be missing.
	Notices []string `json:"notices,omitempty"`
	// URL is that of the timeline from the first change on. It may be empty.
	URL string `json:"url,omitempty"`
}

// Change is what one commit did to one object.
type Change struct {
	Commit string    `json:"commit"`
	Time   time.Time `json:"time"`
	// Author is empty if the commit names nobody. Person is true if a person is known to have made the change.
	Author       string   `json:"author"`
	Email        string   `json:"email,omitempty"`
	Impersonator string   `json:"impersonator,omitempty"`
	Person       bool     `json:"person"`
	Tools        []string `json:"tools,omitempty"`
	// Snapshot is true if the change was found by listing the cluster, and InGit if it was made in the repository.
	Snapshot bool `json:"snapshot,omitempty"`
	InGit    bool `json:"inGit,omitempty"`
	// Cluster and Target are empty for an edit in Git of a folder that several targets share.
	Cluster   string `json:"cluster"`
	Target    string `json:"target"`
	Action    string `json:"action"`
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Summary starts with the name, as in "api: image 1.0 → 1.1".
	Summary string `json:"summary"`
	// URL is that of the change on the page, and CommitPageURL that of its whole commit there. CommitURL is on the
	// Git host. Each may be empty.
	URL           string `json:"url,omitempty"`
	CommitPageURL string `json:"-"`
	CommitURL     string `json:"commitURL,omitempty"`
}

// Counts are numbers of changes by their action.
type Counts struct {
	Created int `json:"created"`
	Changed int `json:"changed"`
	Deleted int `json:"deleted"`
}

// Total is the number of all changes.
func (c Counts) Total() int { return c.Created + c.Changed + c.Deleted }

// Add adds a number of changes, which may be negative.
func (c *Counts) Add(action string, number int) {
	switch action {
	case Created:
		c.Created += number
	case Deleted:
		c.Deleted += number
	default:
		c.Changed += number
	}
}

// omitted counts the changes that are not listed.
func (d Digest) omitted() Counts {
	rest := d.Counts
	for _, change := range d.Changes {
		rest.Add(change.Action, -1)
	}
	return rest
}

// first returns a digest that lists only some changes.
func (d Digest) first(shown int) Digest {
	d.Changes = d.Changes[:shown]
	return d
}

// encode returns the body of the request to a type of sink.
func (d Digest) encode(sinkType string, now time.Time) ([]byte, error) {
	listed := len(d.Changes)
	switch sinkType {
	case slack:
		build := func(shown int) slackMessage { return newSlackDigest(d.first(shown)) }
		return encodeMost(mostThatFit(listed, func(shown int) bool { return build(shown).hasRoom() }),
			maxSlackBytes, build)
	case teams:
		return encodeMost(listed, maxTeamsBytes, func(shown int) teamsMessage {
			return newCard(d.first(shown).paragraphs())
		})
	case Alertmanager:
		return encodeMost(listed, maxAlertBytes, func(shown int) []alert {
			return []alert{newChangeAlert(d.first(shown), now)}
		})
	}
	return encodeMost(listed, maxWebhookBytes, func(shown int) webhookDigest {
		return newWebhookDigest(d.first(shown))
	})
}

// escaped returns a copy in which no text from a cluster or a commit is very long, or has a control or a direction
// character.
func (d Digest) escaped() Digest {
	d.Notices = escapeAll(d.Notices)
	d.Changes = slices.Clone(d.Changes)
	for i := range d.Changes {
		c := &d.Changes[i]
		c.Tools = escapeAll(c.Tools)
		for _, text := range []*string{
			&c.Author, &c.Email, &c.Impersonator, &c.Cluster, &c.Target, &c.Group, &c.Kind, &c.Namespace, &c.Name,
			&c.Summary,
		} {
			*text = shorten(escape.Line(*text))
		}
	}
	return d
}

func escapeAll(texts []string) (escaped []string) {
	for _, text := range texts {
		escaped = append(escaped, shorten(escape.Line(text)))
	}
	return escaped
}

func shorten(text string) string { return phrase.Shorten(text, maxTextBytes) }
