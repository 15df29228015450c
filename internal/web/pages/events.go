package pages

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"time"
)

type eventName string

// The events of a live stream. assets/live.js handles each.
const (
	// readyEvent says that the stream has caught up. aliveEvent says that it still works.
	readyEvent eventName = "ready"
	aliveEvent eventName = "alive"
	// changesEvent has new rows, and progressEvent the notices about the index.
	changesEvent  eventName = "changes"
	progressEvent eventName = "progress"
	// findingsEvent says that other changes are now marked. A finding is known only some time after its change.
	findingsEvent eventName = "findings"
	// reloadEvent says that the page must be read again: too much has changed, or the reader may see more.
	reloadEvent eventName = "reload"
	// These end the stream, and the page clears itself: the reader may see less, or nothing.
	narrowedEvent eventName = "narrowed"
	endedEvent    eventName = "ended"
)

// event is JSON, so that no text can start a line of the stream.
type event struct {
	HTML template.HTML `json:"html,omitempty"`
	// Position is where to go on from after a lost connection.
	Position  string `json:"position,omitempty"`
	Filling   bool   `json:"filling,omitempty"`
	SignedOut bool   `json:"signedOut,omitempty"`
}

// errStreamOver means that the last event is sent, or that the page no longer listens.
var errStreamOver = errors.New("the stream is over")

type eventWriter struct{ http.ResponseWriter }

func (w eventWriter) send(name eventName, data event) error {
	controller := http.NewResponseController(w.ResponseWriter)
	// A writer with no connection has no deadline to set.
	_ = controller.SetWriteDeadline(time.Now().Add(stepTimeout))
	defer func() { _ = controller.SetWriteDeadline(time.Time{}) }()

	_, _ = fmt.Fprintf(w, "event: %s\ndata: ", name)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	// The encoder ends the line, and an empty line ends the event.
	_ = encoder.Encode(data)
	if _, err := fmt.Fprintln(w); err != nil || controller.Flush() != nil {
		return errStreamOver
	}
	return nil
}

// sendLast returns errStreamOver.
func (w eventWriter) sendLast(name eventName, data event) error {
	return cmp.Or(w.send(name, data), errStreamOver)
}
