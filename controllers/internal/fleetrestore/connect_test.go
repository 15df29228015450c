package fleetrestore

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/standby"
	"github.com/backflow-hub/backflow/providers/lease"
)

func TestWhichRequestsAreNotSent(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	}))
	defer server.Close()
	leads := true
	transport := guard{
		next: server.Client().Transport, leads: func() bool { return leads }, isSilent: &atomic.Bool{},
		silenceTime: time.Hour,
	}
	get := func() error {
		response, err := (&http.Client{Transport: transport}).Get(server.URL)
		if err == nil {
			return response.Body.Close()
		}
		return err
	}
	g.Expect([]error{get(), get()}).To(HaveEach(Not(MatchError(errSilent))), "a quick failure may pass")

	transport.silenceTime = 0
	g.Expect(get()).NotTo(MatchError(errSilent))
	g.Expect(get()).To(And(MatchError(errSilent), Satisfy(standby.IsUnreachable)))

	leads = false
	g.Expect(get()).To(MatchError(lease.ErrFenced))
}
