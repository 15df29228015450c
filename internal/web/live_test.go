package web

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

// liveStream reads the events of a live stream.
type liveStream struct {
	*WithT
	lines *bufio.Scanner
}

type liveEvent struct {
	HTML      string
	SignedOut bool
}

// follow connects as an open page does.
func follow(t *testing.T, s *site, page answer) liveStream {
	g := NewWithT(t)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	position := url.QueryEscape(page.find(t, `data-position="([^"]*)"`))
	address := page.find(t, `data-live="([^"]*)"`) + "&position=" + position
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+address, nil)
	g.Expect(err).NotTo(HaveOccurred())
	response, err := server.Client().Do(request)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = response.Body.Close() })
	g.Expect(response.Header.Get("Content-Type")).To(Equal("text/event-stream"))
	return liveStream{g, bufio.NewScanner(response.Body)}
}

// next returns the next event that is news. Its name is empty at the stream's end.
func (s liveStream) next() (name string, data liveEvent) {
	for s.lines.Scan() {
		switch field, value, _ := strings.Cut(s.lines.Text(), ": "); {
		case field == "event":
			name = value
		case field == "data" && name != "alive" && name != "progress":
			s.Expect(json.Unmarshal([]byte(value), &data)).To(Succeed())
			return name, data
		}
	}
	s.Expect(s.lines.Err()).NotTo(HaveOccurred())
	return "", data
}

func (s liveStream) expect(name string) liveEvent {
	got, data := s.next()
	s.ExpectWithOffset(1, got).To(Equal(name))
	return data
}

func TestLive(t *testing.T) {
	repo := historytest.NewRepo(t)
	create := func(cluster, namespace, name string) historytest.Commit {
		return historytest.Mirror(cluster, "bob", historytest.ConfigMap(namespace, name, "1"))
	}
	first := repo.Commit(create("east", "shop", "first"))
	access := viewtest.Hub(t, repo, "east", "west")
	s := newSite(access, Options{})
	start := func(t *testing.T) liveStream {
		s.become(access, nil)
		viewtest.Sync(t, access)
		stream := follow(t, s, s.get("/"))
		stream.expect("ready")
		return stream
	}

	t.Run("it goes on from the page, with the page's filter", func(t *testing.T) {
		page := s.get("/?cluster=east")
		repo.Commit(create("east", "shop", "between"))
		viewtest.Sync(t, access)
		stream := follow(t, s, page)
		stream.Expect(stream.expect("changes").HTML).
			To(And(ContainSubstring("between"), Not(ContainSubstring("first"))))
		stream.expect("ready")

		repo.CommitAll(create("west", "shop", "filtered"), create("east", "shop", "later"))
		stream.Expect(stream.expect("changes").HTML).
			To(And(ContainSubstring("later"), Not(ContainSubstring("filtered"))))
	})

	t.Run("a right that ends, ends for an open page", func(t *testing.T) {
		stream := start(t)
		s.become(viewtest.Only(access, "east", "shop"), nil)
		stream.expect("narrowed")
		stream.expect("")

		stream = follow(t, s, s.get("/"))
		stream.expect("ready")
		repo.CommitAll(
			create("west", "shop", "revoked"), create("east", "pay", "revoked"), create("east", "shop", "own"))
		stream.Expect(stream.expect("changes").HTML).To(And(ContainSubstring("own"), Not(ContainSubstring("revoked"))))

		s.become(view.Access{}, nil)
		stream.Expect(stream.expect("ended").SignedOut).To(BeFalse())
		stream.expect("")
	})

	t.Run("a page that a new right has outdated gets no changes, but learns that a right ends", func(t *testing.T) {
		s.become(viewtest.Only(access, "east"), nil)
		stream := follow(t, s, s.get("/"))
		stream.expect("ready")
		s.become(access, nil)
		stream.expect("reload")

		repo.Commit(create("east", "shop", "unsent"))
		viewtest.Sync(t, access)
		s.become(viewtest.Only(access, "west"), nil)
		stream.expect("narrowed")
		stream.expect("")
	})

	t.Run("a right changes while the page is not connected", func(t *testing.T) {
		s.become(access, nil)
		page := s.get("/")
		s.become(viewtest.Only(access, "west"), nil)
		stream := follow(t, s, page)
		stream.expect("narrowed")
		stream.expect("")
	})

	t.Run("a session ends", func(t *testing.T) {
		stream := start(t)
		s.become(access, reader.ErrSignedOut)
		stream.Expect(stream.expect("ended").SignedOut).To(BeTrue())
		stream.expect("")
	})

	t.Run("a reader who cannot be checked gets no more", func(t *testing.T) {
		stream := start(t)
		s.become(access, errors.New("the API server is down"))
		stream.expect("")
	})

	t.Run("a rewritten branch needs the page again", func(t *testing.T) {
		stream := start(t)
		repo.Reset(first)
		stream.expect("reload")
		s.become(view.Access{}, nil)
		stream.expect("ended")
		stream.expect("")
	})
}
