package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// site is a process that serves the page.
type site struct {
	ctx     context.Context
	process *fleet.Process
	page    fleet.Page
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

// timeGet runs from the request to the last byte of its answer.
func (s *site) timeGet(address string) time.Duration {
	started := time.Now()
	status, body, err := s.page.Get(s.ctx, address)
	took := time.Since(started)
	must(err)
	if status != http.StatusOK {
		must(fmt.Errorf("%s answers %d: %.4000s", address, status, body))
	}
	return took
}

func (s *site) changes(query string) (changeList, error) {
	return fleet.ReadJSON[changeList](s.ctx, s.page, "/api/v1/changes?"+query)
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
