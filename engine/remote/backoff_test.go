package remote

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnAnswerIsSortedByItsStatusAndHeaders(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	date := func(after time.Duration) string { return now.Add(after).Format(http.TimeFormat) }
	reset := strconv.FormatInt(now.Add(10*time.Minute).Unix(), 10)
	for name, c := range map[string]struct {
		code    int
		headers []string
		said    string
		kind    string
		pause   time.Duration
	}{
		"wrong password":      {401, nil, "", "refusal", firstPause},
		"forbidden":           {403, nil, "", "refusal", firstPause},
		"not found":           {404, nil, "", "refusal", firstPause},
		"bad request":         {400, nil, "", "other", 0},
		"an outage":           {503, nil, "", "temporary", 0},
		"seconds":             {429, []string{"Retry-After", "3600"}, "", "temporary", time.Hour},
		"a few seconds":       {503, []string{"Retry-After", " 2 "}, "", "temporary", 2 * time.Second},
		"no seconds":          {429, []string{"Retry-After", "0"}, "", "temporary", time.Second},
		"too many seconds":    {429, []string{"Retry-After", strings.Repeat("9", 30)}, "", "temporary", 24 * time.Hour},
		"a date":              {503, []string{"Retry-After", date(time.Hour)}, "", "temporary", time.Hour},
		"a clock that's late": {503, []string{"Retry-After", date(0), "Date", date(-time.Hour)}, "", "temporary", time.Hour},
		"nonsense":            {429, []string{"Retry-After", "-5"}, "", "temporary", time.Minute},
		"no header":           {429, nil, "", "temporary", time.Minute},
		"a 403 with a header": {403, []string{"Retry-After", "120"}, "", "temporary", 2 * time.Minute},
		"a 403 with words":    {403, nil, "You have exceeded a secondary rate limit", "temporary", time.Minute},
		"a 401 with a header": {401, []string{"Retry-After", "3600"}, "", "refusal", time.Hour},
		"a limit used up": {403, []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", reset}, "",
			"temporary", 10 * time.Minute},
		"a limit not used up": {403, []string{"X-RateLimit-Remaining", "9", "X-RateLimit-Reset", reset}, "",
			"refusal", firstPause},
	} {
		header := http.Header{}
		for i := 0; i < len(c.headers); i += 2 {
			header.Set(c.headers[i], c.headers[i+1])
		}
		err := newStatusError(c.code, header, c.said, now)
		next, _ := pauseAfter(err, pause{}, now)
		if got := max(next.until.Sub(now), 0); kindOf(err) != c.kind || got < c.pause || got > c.pause*11/10 {
			t.Errorf("%s: got %s and a pause of %s, want %s and %s", name, kindOf(err), got, c.kind, c.pause)
		}
	}
}

// askFor has twenty callers try each service every second, on synctest's clock. It returns when requests were sent.
func askFor(t *testing.T, length time.Duration, answer func(service string) error) map[string][]time.Duration {
	var b backoff
	var mu sync.Mutex
	var callers sync.WaitGroup
	sent, start := map[string][]time.Duration{}, time.Now()
	for i := range 40 {
		service := []string{uploadPack, receivePack}[i%2]
		callers.Go(func() {
			for ; time.Since(start) < length; time.Sleep(time.Second) {
				_ = b.do(t.Context(), service, func() error {
					mu.Lock()
					sent[service] = append(sent[service], time.Since(start))
					mu.Unlock()
					time.Sleep(100 * time.Millisecond)
					return answer(service)
				})
			}
		})
	}
	callers.Wait()
	return sent
}

func TestARevokedPasswordIsTriedEveryFewMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent := askFor(t, 20*time.Minute, func(string) error { return newStatusError(401, nil, "", time.Now()) })
		// At about 0, 0.5, 1.5, 3.5, 7.5, 12.5 and 17.5 minutes, and up to a tenth later.
		if fetches, pushes := len(sent[uploadPack]), len(sent[receivePack]); fetches > 7 || pushes > 7 || fetches+pushes < 7 {
			t.Errorf("requests went out at %v", sent)
		}
	})
}

func TestCredentialsThatMayNotPushStillFetch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent := askFor(t, 5*time.Minute, func(service string) error {
			if service == uploadPack {
				return nil
			}
			return newStatusError(403, nil, "", time.Now())
		})
		if pushes, fetches := len(sent[receivePack]), len(sent[uploadPack]); pushes != 4 || fetches < 1000 {
			t.Errorf("got %d fetches, and pushes at %v", fetches, sent[receivePack])
		}
	})
}

func TestARequestThatHangsHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b backoff
		second := make(chan struct{})
		go func() { _ = b.do(t.Context(), uploadPack, func() error { <-second; return nil }) }()
		synctest.Wait()
		check(t, b.do(t.Context(), uploadPack, func() error { close(second); return nil }))
	})
}

func TestRetryAfterHoldsBackEveryKindOfRequest(t *testing.T) {
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		f := newFixture(t)
		head := f.push(Head{}, files{"a": "1"})
		var limited atomic.Int32
		f.repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Method != method && limited.Load() == 0 {
				next.ServeHTTP(w, r)
				return
			}
			limited.Add(1)
			w.Header().Set("Retry-After", "3600")
			http.Error(w, "slow down", http.StatusTooManyRequests)
		})
		pushErr := f.remote.Push(t.Context(), "main", head, f.pack(head.Commit, files{"a": "2"}))
		_, fetchErr := f.remote.Fetch(t.Context(), "main", Commit{})
		for _, err := range []error{pushErr, fetchErr, f.remote.Check(t.Context())} {
			wantError(t, err, "slow down; it asks to wait until")
			if kindOf(err) != "temporary" || RetryAt(err).IsZero() {
				t.Errorf("%v is %s", err, kindOf(err))
			}
		}
		if limited.Load() != 1 {
			t.Errorf("%d requests were sent after a %s", limited.Load()-1, method)
		}
	}
}

func TestALostConnectionIsTemporaryOnceTheHostHasAnswered(t *testing.T) {
	f := newFixture(t)
	check(t, f.remote.Check(t.Context()))
	f.repo.Intercept(func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) })
	fresh := connect(t, f.repo.URL, Credentials{Username: "a", Password: f.server.Password})
	for want, r := range map[string]*Remote{"temporary": f.remote, "other": fresh} {
		if err := r.Check(t.Context()); kindOf(err) != want {
			t.Errorf("%v is %s, want %s", err, kindOf(err), want)
		}
	}
}

func TestRetryTemporaryEndsWithAnotherResultOrWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy, tries := temporaryError{errors.New("busy")}, 0
		wantError(t, RetryTemporary(t.Context(), func() error {
			if tries++; tries < 5 {
				return busy
			}
			return Refusal("no")
		}), "no")
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, errors.New("too late"))
		defer cancel()
		wantError(t, RetryTemporary(ctx, func() error { return busy }), "too late; the last failure: busy")
	})
}
