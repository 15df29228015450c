package commit

import (
	"slices"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/engine/remote"
)

// requestGrace is the least that a request waits. The change that
// it is meant to save comes down another watch, which may be a little behind.
const requestGrace = 500 * time.Millisecond

// RequestState is how far a request to save has come.
type RequestState uint8

// The states. All but Waiting are final.
const (
	Waiting RequestState = iota
	Committed
	NoWindow
	OthersWindow
	AlreadyPresent
	Failed
)

// Outcome is what became of a request.
type Outcome struct {
	State  RequestState
	Commit remote.Hash
	Err    error
}

// Request asks for a window to be closed.
type Request struct {
	// Username picks the window. Empty means one with no named author.
	Username string
	// Message, if set, replaces the template.
	Message string
	// Delay is how long changes keep joining.
	Delay time.Duration
	// Notify is called when there is an outcome. It must not block.
	Notify func()
}

type request struct {
	Request
	window    *batch
	sawOthers bool
	withdrawn bool
	outcome   Outcome
}

// Save starts the request with the given ID, unless it is known, and returns its
// outcome so far. At the end of the delay it acts through afterIntake, which lets
// the changes that are already on their way come first.
func (t *Target) Save(id string, req Request, afterIntake func(func())) Outcome {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	if r := t.requests[id]; r != nil {
		return r.outcome
	}
	r := &request{Request: req}
	t.requests[id] = r
	for _, b := range t.windows {
		r.offer(b)
	}
	time.AfterFunc(max(req.Delay, requestGrace), func() { afterIntake(func() { t.fulfil(r) }) })
	return r.outcome
}

func (t *Target) fulfil(r *request) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	switch {
	case r.withdrawn:
	case r.window != nil:
		t.closeWindow(r.window)
	case r.sawOthers:
		r.settle(Outcome{State: OthersWindow})
	default:
		r.settle(Outcome{State: NoWindow})
	}
}

// Withdraw forgets a request. Its window goes on as if it had never been made.
func (t *Target) Withdraw(id string) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	if r := t.requests[id]; r != nil {
		r.withdrawn = true
		delete(t.requests, id)
	}
}

// offer shows the request an open window, which it takes if that is its actor's.
func (r *request) offer(b *batch) {
	if r.window != nil || r.outcome.State != Waiting {
		return
	}
	if b.author.Username != r.Username {
		r.sawOthers = true
		return
	}
	r.window, b.requests = b, append(slices.Clip(b.requests), r)
}

func (r *request) settle(o Outcome) {
	if r.outcome.State == Waiting {
		r.outcome = o
		r.Notify()
	}
}

// requestedMessage joins the messages of a batch's requests, so that none is lost.
func (b *batch) requestedMessage() string {
	var messages []string
	for _, r := range b.requests {
		if !r.withdrawn && r.Message != "" {
			messages = append(messages, r.Message)
		}
	}
	return strings.Join(messages, "\n\n")
}
