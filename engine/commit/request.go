package commit

import (
	"slices"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
)

// requestGrace is the least that a request waits. The change that it is meant to save comes from another watch, which
// may be a little behind.
const requestGrace = 500 * time.Millisecond

// RequestState is how far a request to save has come.
type RequestState uint8

// The states. All but Waiting are final.
const (
	Waiting RequestState = iota
	// Committed means that the remote has the window's commit.
	Committed
	// NoWindow means that no window was open during the request's delay.
	NoWindow
	// OthersWindow means that only other authors had a window open.
	OthersWindow
	// AlreadyPresent means that the window's changes needed no commit.
	AlreadyPresent
	// Failed means that the changes were not committed, and Outcome.Err says why.
	Failed
)

// Outcome is what became of a request.
type Outcome struct {
	State  RequestState
	Commit git.Hash
	Err    error
	// Branch is that of the pull request which has the commit. It is empty for a target without pull requests.
	Branch string
}

// Request asks for a window to be closed.
type Request struct {
	// Username picks the window. Empty means one with no named author.
	Username string
	// Message, if set, replaces the template.
	Message string
	// Delay is how long changes keep joining.
	Delay time.Duration
	// Notify is called when there is an outcome. It must neither block nor call the writer.
	Notify func()
}

// request is a Request with its progress. Writer.mu guards it.
type request struct {
	Request
	// window is the one that the request closes. It is nil until one of its user is open.
	window *window
	// sawOthers is true if a window of another author was open meanwhile.
	sawOthers bool
	withdrawn bool
	outcome   Outcome
}

// Save starts the request with the given ID, unless it is known, and returns its outcome so far. At the end of the
// delay it acts through afterIntake, which lets the changes that are already on their way arrive first.
func (t *Target) Save(id string, req Request, afterIntake func(func())) Outcome {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	if known := t.requests[id]; known != nil {
		return known.outcome
	}
	r := &request{Request: req}
	t.requests[id] = r
	for _, win := range t.windows {
		r.offer(win)
	}
	time.AfterFunc(max(req.Delay, requestGrace), func() {
		afterIntake(func() { t.closeRequestedWindow(r) })
	})
	return r.outcome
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

func (t *Target) closeRequestedWindow(r *request) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	t.saveHeld(r)
	switch {
	case r.withdrawn:
	case r.window != nil:
		t.closeWindow(r.window)
	case r.sawOthers:
		r.finish(Outcome{State: OthersWindow})
	default:
		r.finish(Outcome{State: NoWindow})
	}
}

// offer shows the request an open window, which it takes if that is its user's.
func (r *request) offer(win *window) {
	if r.window != nil || r.outcome.State != Waiting {
		return
	}
	if win.author.Username != r.Username {
		r.sawOthers = true
		return
	}
	r.window = win
	win.requests = append(slices.Clip(win.requests), r)
}

// finish gives the request its outcome, unless it has one.
func (r *request) finish(outcome Outcome) {
	if r.outcome.State == Waiting {
		r.outcome = outcome
		r.Notify()
	}
}

func (b *batch) finishRequests(outcome Outcome) {
	for _, r := range b.requests {
		r.finish(outcome)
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
