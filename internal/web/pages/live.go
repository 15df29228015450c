package pages

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

// LivePath is where an open timeline gets its news, as server-sent events. It takes the timeline's filters, and
// position.
const LivePath = "/live"

// accessParameter has the Key of the Access with which the page was read.
const accessParameter = "access"

const (
	// defaultRecheck is also the longest that a stream is silent. A proxy closes a connection that is idle.
	defaultRecheck = 10 * time.Second
	// While the index fills, an open page is told this often to look for older changes.
	fillingInterval = time.Second
	// stepTimeout is how long one check of the reader, one read or one write may take.
	stepTimeout = 15 * time.Second
)

// stream sends news to one open page.
type stream struct {
	site    *Site
	request *http.Request
	events  eventWriter
	query   view.ArrivalsQuery

	access view.Access
	// key is the Key of the Access with which the page was read. shown is that Access, or nil if it is not known.
	key   string
	shown *view.Access
	// isOutdated is true once the page has been told that it gets no more news.
	isOutdated bool
	// progress is what the page was last told, at toldAt.
	progress view.Progress
	toldAt   time.Time
	// marks is the MarksKey that the page was last told of.
	marks uint64
}

// ServeLive answers LivePath. It returns when the request's context ends, or after one of the last events.
func (s *Site) ServeLive(w http.ResponseWriter, r *http.Request) {
	live := &stream{site: s, request: r, events: eventWriter{w}}
	if err := live.start(); err != nil {
		status, text := s.explain(r, err)
		http.Error(w, asSentence(text), status)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	// Without this, nginx holds the events back.
	w.Header().Set("X-Accel-Buffering", "no")
	if r.Method == http.MethodHead {
		return
	}
	// The page connects again after any error, which tells it the status.
	if err := live.run(r.Context()); !errors.Is(err, errStreamOver) {
		_, _ = s.explain(r, err)
	}
}

func (s *stream) start() error {
	if err := s.identify(); err != nil {
		return err
	}
	values, err := parseQuery(s.request)
	if err != nil {
		return err
	}
	s.key = cmp.Or(values.Get(accessParameter), s.access.Key())
	s.query, err = view.ParseArrivalsQuery(values, time.Now().UTC())
	return err
}

func (s *stream) identify() error {
	ctx, cancel := context.WithTimeout(s.request.Context(), stepTimeout)
	defer cancel()
	who, err := s.site.options.Identify(s.request.WithContext(ctx))
	s.access = who.Access
	return err
}

// run returns errStreamOver, or a failure.
func (s *stream) run(ctx context.Context) error {
	for greeting := readyEvent; ; greeting = aliveEvent {
		if err := s.checkAccess(); err != nil {
			return err
		}
		recheckAt := time.Now().Add(cmp.Or(s.site.options.Recheck, defaultRecheck))
		if err := s.followUntil(ctx, recheckAt, greeting); err != nil {
			return err
		}
		// A stream whose reader cannot be checked ends too.
		if err := s.identify(); errors.Is(err, reader.ErrSignedOut) {
			return s.events.sendLast(endedEvent, event{SignedOut: true})
		} else if err != nil {
			return err
		}
	}
}

// checkAccess tells the page if the reader's rights have changed. Its list, its counts and its position all depend on
// them, so it must then be read again.
func (s *stream) checkAccess() error {
	switch {
	case s.access.Key() == s.key:
		s.shown = new(s.access)
		return nil
	case s.access.Empty():
		return s.events.sendLast(endedEvent, event{})
	case s.shown == nil || !s.access.Includes(*s.shown):
		// A key does not tell which rights the page was read with, so a new stream assumes that one has ended.
		return s.events.sendLast(narrowedEvent, event{})
	}
	return s.outdate()
}

// outdate ends the news but not the stream. The page may stay open for long, and must still learn if a right ends.
func (s *stream) outdate() error {
	if s.isOutdated {
		return nil
	}
	s.isOutdated = true
	return s.events.send(reloadEvent, event{})
}

// followUntil sends what arrives until it is time to ask again what the reader may see.
func (s *stream) followUntil(ctx context.Context, recheckAt time.Time, greeting eventName) error {
	// The first read fixes the position, so nothing that is pushed after the greeting is missed.
	if err := s.sendNews(ctx, 0); err != nil {
		return err
	}
	if err := s.events.send(greeting, event{Position: s.query.Position}); err != nil {
		return err
	}
	if err := s.sendMarks(); err != nil {
		return err
	}
	for time.Now().Before(recheckAt) {
		wait := time.Until(recheckAt)
		if s.progress.Filling {
			wait = min(wait, fillingInterval)
		}
		if err := s.sendNews(ctx, wait); err != nil {
			return err
		}
	}
	return nil
}

// sendNews waits at most so long for some.
func (s *stream) sendNews(ctx context.Context, wait time.Duration) error {
	if s.isOutdated {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, wait+stepTimeout)
	defer cancel()
	arrivals, err := view.WaitForArrivals(ctx, s.access, s.query, s.progress, wait)
	if err != nil {
		return err
	}
	if arrivals.Reload {
		return s.outdate()
	}
	s.query.Position = arrivals.Position
	if len(arrivals.Items) > 0 {
		html, err := render("changes", changeList{Items: arrivals.Items})
		if err != nil {
			return err
		}
		if err := s.events.send(changesEvent, event{HTML: html, Position: arrivals.Position}); err != nil {
			return err
		}
	}
	return s.sendProgress(arrivals.Progress)
}

func (s *stream) sendMarks() error {
	marks := s.access.MarksKey()
	if marks == s.marks || s.isOutdated {
		return nil
	}
	s.marks = marks
	return s.events.send(findingsEvent, event{})
}

func (s *stream) sendProgress(progress view.Progress) error {
	isSame := progress.Filling == s.progress.Filling && slices.Equal(progress.Warnings, s.progress.Warnings)
	isDue := s.toldAt.IsZero() || progress.Filling && time.Since(s.toldAt) >= fillingInterval
	if isSame && !isDue {
		return nil
	}
	s.progress, s.toldAt = progress, time.Now()
	html, err := render("progress", progress)
	if err != nil {
		return err
	}
	return s.events.send(progressEvent, event{HTML: html, Filling: progress.Filling})
}
