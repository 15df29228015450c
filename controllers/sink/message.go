package sink

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/internal/escape"
)

// Message is what a DriftCheck sends. Its JSON is also the body of a webhook's request.
type Message struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Target    string `json:"target"`
	// InSync is true if the drift has cleared.
	InSync  bool   `json:"inSync"`
	Summary string `json:"summary"`
	// Result is nil if the message only keeps an alert firing while no check can finish.
	Result *fleetapi.DriftResult `json:"result"`
}

// escaped returns a copy in which no text from a cluster has a control or a direction character.
func (m Message) escaped() Message {
	m.Summary = escape.Line(m.Summary)
	m.Result = m.Result.DeepCopy()
	if m.Result == nil {
		return m
	}
	for i := range m.Result.Sample {
		difference := &m.Result.Sample[i]
		difference.Group = escape.Line(difference.Group)
		difference.Kind = escape.Line(difference.Kind)
		difference.Namespace = escape.Line(difference.Namespace)
		difference.Name = escape.Line(difference.Name)
		for j, field := range difference.Fields {
			difference.Fields[j] = escape.Line(field)
		}
	}
	return m
}

// encode returns the body of the request to a type of sink.
func (m Message) encode(sinkType string, now time.Time) ([]byte, error) {
	if sinkType == Webhook {
		return json.Marshal(m)
	}
	return notice{
		kind: "DriftCheck", title: m.title(), summary: m.Summary, lines: m.describeSample(), cleared: m.InSync,
		labels:      map[string]string{"alertname": "BackflowDrift", "namespace": m.Namespace, "driftcheck": m.Name},
		annotations: map[string]string{"target": m.Target},
	}.encode(sinkType, now)
}

func (m Message) title() string {
	state := "found drift"
	if m.InSync {
		state = "is in sync again"
	}
	return fmt.Sprintf("DriftCheck %s/%s %s", m.Namespace, m.Name, state)
}

// describeSample returns a line for each object in the result's sample.
func (m Message) describeSample() []string {
	if m.Result == nil {
		return nil
	}
	var lines []string
	for _, difference := range m.Result.Sample {
		name := strings.TrimPrefix(difference.Namespace+"/"+difference.Name, "/")
		line := fmt.Sprintf("%s: %s %s", difference.State, difference.Kind, name)
		if len(difference.Fields) > 0 {
			line += " (" + strings.Join(difference.Fields, ", ") + ")"
		}
		lines = append(lines, line)
	}
	return lines
}
