package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// site is a process that serves the page.
type site struct {
	ctx     context.Context
	process *fleet.Process
	address string
	// token is empty with no hub.
	token   string
	started time.Time
}

// changeList is the part of the answer of /api/v1/changes that the benchmark checks.
type changeList struct {
	Items []struct {
		Time   time.Time
		Author string
	}
	Filling  bool
	Warnings []string
}

// open returns the body of an answer with the status 200.
func (s *site) open(ctx context.Context, address string) (io.ReadCloser, error) {
	request := mustGet(http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.address+address, nil))
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer func() { _ = response.Body.Close() }()
		text, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s: %s: %.2000s", address, response.Status, text)
	}
	return response.Body, nil
}

// timeGet runs from the request to the last byte of its answer.
func (s *site) timeGet(address string) time.Duration {
	started := time.Now()
	body := mustGet(s.open(s.ctx, address))
	defer func() { _ = body.Close() }()
	mustGet(io.Copy(io.Discard, body))
	return time.Since(started)
}

func (s *site) changes(query string) (list changeList, _ error) {
	body, err := s.open(s.ctx, "/api/v1/changes?"+query)
	if err != nil {
		return list, err
	}
	defer func() { _ = body.Close() }()
	err = json.NewDecoder(body).Decode(&list)
	return list, err
}

// awaitIndex returns the times from the start until the timeline had a change, and until it had all.
func (s *site) awaitIndex() (first, all time.Duration) {
	must(fleet.Await(s.ctx, time.Hour, func() error {
		must(s.process.Alive())
		list, err := s.changes("limit=1")
		if err != nil {
			return err
		}
		if first == 0 && len(list.Items) > 0 {
			first = time.Since(s.started)
		}
		if first == 0 || list.Filling {
			return fmt.Errorf("the index is filling, with the warnings %q", list.Warnings)
		}
		return nil
	}))
	return first, time.Since(s.started)
}
