//go:build interop

package browsertest

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

// server is the real handler, for a reader whose rights a test can change.
type server struct {
	*httptest.Server

	mu     sync.Mutex
	access view.Access
	err    error
}

func newServer(t *testing.T, access view.Access) *server {
	s := &server{access: access}
	s.Server = httptest.NewServer(web.NewHandler(web.Options{
		Identify: s.identify,
		Fleet:    func(*http.Request) (view.Fleet, error) { return troubledFleet(), nil },
		Recheck:  100 * time.Millisecond,
	}))
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func (s *server) identify(*http.Request) (reader.Reader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return reader.Reader{}, s.err
	}
	return reader.Reader{Name: "alice@example.com", Access: s.access}, nil
}

func (s *server) answerWith(access view.Access, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.access, s.err = access, err
}
