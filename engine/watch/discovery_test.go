package watch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
)

func TestFullDiscoveriesFollowAChangeAndThenBecomeRare(t *testing.T) {
	var schedule discoverySchedule
	var got []int
	start := time.Now()
	for second := 0; second <= 300; second += 4 {
		fingerprint := fmt.Sprint(second >= 100)
		if schedule.due(fingerprint, second == 280, start.Add(time.Duration(second)*time.Second)) {
			got = append(got, second)
		}
	}
	if want := []int{0, 60, 100, 104, 108, 116, 132, 164, 224, 280}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAServerWithoutAggregatedDiscoveryIsProbed(t *testing.T) {
	for name, c := range map[string]struct {
		forbidden, newGroup, newCRD, unchanged bool
		crdRequests                            int32
	}{
		"nothing changes":               {unchanged: true, crdRequests: 2},
		"a new group":                   {newGroup: true, crdRequests: 2},
		"a new CRD in a known group":    {newCRD: true, crdRequests: 2},
		"CRDs may not be listed":        {forbidden: true, unchanged: true, crdRequests: 1},
		"a new group, with no CRD list": {forbidden: true, newGroup: true, crdRequests: 1},
	} {
		t.Run(name, func(t *testing.T) {
			var later atomic.Bool
			var crdRequests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/apis" {
					_, _ = fmt.Fprintf(w, `{"groups": [{"name": "%t.example.com"}]}`, c.newGroup && later.Load())
					return
				}
				crdRequests.Add(1)
				switch {
				case c.forbidden:
					w.WriteHeader(http.StatusForbidden)
				case c.newCRD && later.Load():
					_, _ = fmt.Fprint(w, `{"metadata": {"remainingItemCount": 1}, "items": [{}]}`)
				default:
					_, _ = fmt.Fprint(w, `{"items": [{}]}`)
				}
			}))
			defer server.Close()
			client, err := newClient(t.Context(), &rest.Config{Host: server.URL}, server.Client())
			if err != nil {
				t.Fatal(err)
			}
			if client.typesUnchanged(false) {
				t.Error("the first discovery was skipped")
			}
			later.Store(true)
			if got := client.typesUnchanged(false); got != c.unchanged || crdRequests.Load() != c.crdRequests {
				t.Errorf("got %t, with %d requests for CRDs", got, crdRequests.Load())
			}
		})
	}
}
