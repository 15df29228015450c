package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// After a refused request the next one waits for firstPause, and then twice as long each time.
	firstPause, longestPause = 30 * time.Second, 5 * time.Minute
	// rateLimitPause is what GitHub asks for after a rate limit that names no time.
	rateLimitPause = time.Minute
	// longestRetryAfter keeps a mistaken header from stopping a repository for good.
	longestRetryAfter = 24 * time.Hour
	// longestWaitForAnswer keeps a request that hangs from holding up the others.
	longestWaitForAnswer = 3 * time.Second
)

// backoff keeps requests from a host that has refused the credentials, or has asked for a pause. Everything that uses
// one Remote shares it, so the number of failed logins does not grow with the number of branches and checks.
type backoff struct {
	mu sync.Mutex
	// pauses are by service, since credentials that may not push may still fetch.
	pauses map[string]pause
	// answered has a channel for each service with a request that others wait for. The answer closes it.
	answered map[string]chan struct{}
}

// pause is a time in which each request fails with err, and is not sent.
type pause struct {
	err   error
	until time.Time
	// length is that of the latest pause, before jitter.
	length time.Duration
}

// do runs a request unless its service is paused, and starts a pause if the answer calls for one.
func (b *backoff) do(ctx context.Context, service string, request func() error) error {
	// If all branches asked at once with a wrong password, that alone could get the address banned.
	if answered, first := b.enter(service); first {
		defer b.release(service)
	} else {
		select {
		case <-answered:
		case <-time.After(longestWaitForAnswer):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := b.paused(service); err != nil {
		return err
	}
	return b.note(service, request())
}

// enter returns the channel of the service's request that is under way, or makes the caller's that request.
func (b *backoff) enter(service string) (answered chan struct{}, first bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.answered == nil {
		b.answered, b.pauses = map[string]chan struct{}{}, map[string]pause{}
	}
	if first = b.answered[service] == nil; first {
		b.answered[service] = make(chan struct{})
	}
	return b.answered[service], first
}

func (b *backoff) release(service string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	close(b.answered[service])
	delete(b.answered, service)
}

func (b *backoff) paused(service string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p := b.pauses[service]; time.Now().Before(p.until) {
		return p.err
	}
	return nil
}

// note starts the pause that a request's error calls for, if any, and returns the error.
func (b *backoff) note(service string, err error) error {
	if err == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	next, everyService := pauseAfter(err, b.pauses[service], time.Now())
	for _, s := range []string{uploadPack, receivePack} {
		if (s == service || everyService) && next.until.After(b.pauses[s].until) {
			b.pauses[s] = next
		}
	}
	return err
}

// pauseAfter returns the pause that an error calls for, which may be zero, and whether it is for fetches and
// pushes alike.
func pauseAfter(err error, last pause, now time.Time) (next pause, everyService bool) {
	answer, _ := errors.AsType[statusError](err)
	asked := !answer.retryAt.IsZero()
	everyService = asked || answer.rateLimited || answer.code == http.StatusUnauthorized
	next = pause{err: err, until: answer.retryAt, length: last.length}
	shortest := firstPause
	switch {
	case answer.rateLimited && !asked:
		shortest = rateLimitPause
	case !isRefusal(err):
		return next, everyService
	}
	// A success does not start the series again, since a host may list its refs and then refuse each push.
	// A request that was already under way when the last pause began does not make the next one longer.
	switch {
	case now.Sub(last.until) > longestPause:
		next.length = 0
	case !now.Before(last.until):
		next.length *= 2
	}
	next.length = min(max(next.length, shortest), longestPause)
	// The jitter keeps replicas from asking together.
	if until := now.Add(wait.Jitter(next.length, 0.1)); until.After(next.until) {
		next.until = until
	}
	return next, everyService
}

// statusError is an HTTP answer other than 200.
type statusError struct {
	error
	code        int
	rateLimited bool
	// retryAt is zero unless the host said how long to wait.
	retryAt time.Time
}

func (e statusError) Unwrap() error { return e.error }

// RetryAt returns until when the host that caused an error asked to be left alone. It is zero if it did not ask.
func RetryAt(err error) time.Time {
	answer, _ := errors.AsType[statusError](err)
	return answer.retryAt
}

// newStatusError sorts an answer into a Refusal, an ErrTemporary or neither. The message has the host's words.
func newStatusError(code int, header http.Header, message string, now time.Time) statusError {
	e := statusError{code: code, retryAt: retryAt(header, now)}
	// GitHub answers 403 where others answer 429.
	e.rateLimited = code == http.StatusTooManyRequests ||
		code == http.StatusForbidden && (!e.retryAt.IsZero() || rateLimitWords.MatchString(message))
	if !e.retryAt.IsZero() {
		message = fmt.Sprintf("%s; it asks to wait until %s", message, e.retryAt.UTC().Format(time.RFC3339))
	}
	switch {
	case e.rateLimited || code >= http.StatusInternalServerError || code == http.StatusRequestTimeout:
		e.error = temporaryError{errors.New(message)}
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		e.error = Refusal(message + "; check that the credentials are right and may push")
	case code == http.StatusNotFound:
		e.error = Refusal(message + "; check the URL, and that the credentials may see the repository")
	default:
		e.error = errors.New(message)
	}
	return e
}

// retryAt reads Retry-After, or else the end of a rate limit that is used up. It is zero if there is neither.
func retryAt(header http.Header, now time.Time) time.Time {
	// A date is by the host's clock, which may differ from ours.
	hostNow, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		hostNow = now
	}
	value := strings.TrimSpace(header.Get("Retry-After"))
	seconds, secondsErr := strconv.ParseUint(value, 10, 32)
	date, dateErr := http.ParseTime(value)
	reset, resetErr := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	var length time.Duration
	switch {
	case secondsErr == nil || errors.Is(secondsErr, strconv.ErrRange):
		length = time.Duration(seconds) * time.Second
	case dateErr == nil:
		length = date.Sub(hostNow)
	case resetErr == nil && header.Get("X-RateLimit-Remaining") == "0":
		length = time.Unix(reset, 0).Sub(hostNow)
	default:
		return time.Time{}
	}
	return now.Add(min(max(length, time.Second), longestRetryAfter))
}
