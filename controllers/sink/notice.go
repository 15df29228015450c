package sink

import (
	"encoding/json"
	"time"
)

// notice is a Message or a RestoreReport as people read it.
type notice struct {
	// kind is that of the object whose status has more.
	kind           string
	title, summary string
	lines          []string
	// cleared is true if the problem is over.
	cleared bool
	// labels and annotations are for Alertmanager.
	labels, annotations map[string]string
}

// encode returns the body of the request to any type of sink but a webhook.
func (n notice) encode(sinkType string, now time.Time) ([]byte, error) {
	switch sinkType {
	case slack:
		return json.Marshal(newSlackMessage(n))
	case teams:
		return encodeMost(len(n.lines), maxTeamsBytes, func(shown int) teamsMessage {
			return newTeamsMessage(n, shown)
		})
	}
	return json.Marshal([]alert{newAlert(n, now)})
}
