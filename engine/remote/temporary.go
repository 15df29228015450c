package remote

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// ErrTemporary matches a failure that is likely to pass by itself: the host is overloaded, limits the rate or
// holds a lock, or the connection to a host that has answered before is lost. Such a failure is never a Refusal.
var ErrTemporary = errors.New("the remote fails for now")

// temporaryError matches ErrTemporary, and keeps the words of its cause.
type temporaryError struct{ error }

func (e temporaryError) Is(target error) bool { return target == ErrTemporary }
func (e temporaryError) Unwrap() error        { return e.error }

func isRefusal(err error) bool {
	_, ok := errors.AsType[Refusal](err)
	return ok
}

// temporaryUnlessRefused marks an error that came from an exchange that broke off.
func temporaryUnlessRefused(err error) error {
	if err == nil || isRefusal(err) {
		return err
	}
	return temporaryError{err}
}

// RetryTemporary calls try until it returns anything but an ErrTemporary, or until ctx ends. In that case the error
// has both the context's cause and the last failure.
func RetryTemporary(ctx context.Context, try func() error) error {
	backoff := wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 6, Cap: 8 * time.Second}
	for {
		err := try()
		if !errors.Is(err, ErrTemporary) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w; the last failure: %w", context.Cause(ctx), err)
		case <-time.After(backoff.Step()):
		}
	}
}
