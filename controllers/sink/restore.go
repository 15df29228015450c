package sink

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/backflow-hub/backflow/internal/escape"
)

// RestoreReport is what a FleetRestore sends. Its JSON is also the body of a webhook's request.
type RestoreReport struct {
	Name string `json:"fleetRestore"`
	Mode string `json:"mode"`
	// Passed is true if the failures are over.
	Passed  bool   `json:"passed"`
	Summary string `json:"summary"`
	// Failures are a sample. There are none if the report only keeps an alert firing while the result is not known.
	Failures []RestoreFailure `json:"failures"`
}

// RestoreFailure is one thing that fails on a cluster.
type RestoreFailure struct {
	Cluster string `json:"cluster"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// escaped returns a copy in which no text from a cluster or a folder has a control or a direction character.
func (r RestoreReport) escaped() RestoreReport {
	r.Summary = escape.Line(r.Summary)
	failures := []RestoreFailure{}
	for _, failure := range r.Failures {
		failure.Message = escape.Line(failure.Message)
		failures = append(failures, failure)
	}
	r.Failures = failures
	return r
}

// encode returns the body of the request to a type of sink.
func (r RestoreReport) encode(sinkType string, now time.Time) ([]byte, error) {
	if sinkType == Webhook {
		return json.Marshal(r)
	}
	n := notice{
		kind: "FleetRestore", title: fmt.Sprintf("FleetRestore %s fails", r.Name), summary: r.Summary,
		cleared: r.Passed, labels: map[string]string{"alertname": "BackflowRestore", "fleetrestore": r.Name},
		annotations: map[string]string{"mode": r.Mode},
	}
	if r.Passed {
		n.title = fmt.Sprintf("FleetRestore %s works again", r.Name)
	}
	for _, failure := range r.Failures {
		line := failure.Cluster + ": " + failure.Message
		if sinkType == Alertmanager {
			// Alertmanager's templates put annotations into a chat unescaped.
			line = breakMarkup(line)
		}
		n.lines = append(n.lines, line)
	}
	return n.encode(sinkType, now)
}
