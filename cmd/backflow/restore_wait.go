package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/view"
)

// errNotReady has an exit code of its own, since another restore would not help.
var errNotReady = errors.New("not ready")

// timeoutFlag is a duration that must be positive.
type timeoutFlag time.Duration

func (f *timeoutFlag) String() string { return time.Duration(*f).String() }

func (f *timeoutFlag) Type() string { return "duration" }

func (f *timeoutFlag) Set(value string) error {
	timeout, err := time.ParseDuration(strings.ToLower(strings.TrimSpace(value)))
	if err != nil || timeout <= 0 {
		return errors.New("it is a duration above zero with its unit, such as 90s or 10m")
	}
	*f = timeoutFlag(timeout)
	return nil
}

func awaitReady(ctx context.Context, plan *restore.Plan, timeout time.Duration) *view.Readiness {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var ready, total atomic.Int64
	started := time.Now()
	stop := showProgress(func() string {
		return fmt.Sprintf("Ready: %d of %d%s (%.0f s)",
			ready.Load(), total.Load(), describeAwaited(plan), time.Since(started).Seconds())
	})
	defer stop()
	notReady := plan.Wait(ctx, func(readyNow, all int) {
		total.Store(int64(all))
		ready.Store(int64(readyNow))
	})
	return view.NewReadiness(int(ready.Load()), notReady)
}

// describeAwaited ends a line of progress.
func describeAwaited(plan *restore.Plan) string {
	if awaited := plan.Awaited(); awaited != "" {
		return "; waiting for " + awaited
	}
	return ""
}

func readinessError(readiness *view.Readiness) error {
	if len(readiness.NotReady) == 0 {
		return nil
	}
	return fmt.Errorf("%d object(s) are %w", len(readiness.NotReady), errNotReady)
}

func printNotReady(out *output, readiness *view.Readiness) {
	if readiness == nil {
		return
	}
	var lines []string
	for _, o := range readiness.NotReady {
		lines = append(lines, fmt.Sprintf("%s (%s): %s", o.ID, o.Status, escape.Message(o.Reason)))
	}
	printSection(out, "These are not ready:", lines)
}
