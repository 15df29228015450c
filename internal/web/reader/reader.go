// Package reader says who sent a request and what they may see. The pages and the API ask for that, and the hub and
// `backflow ui` answer.
package reader

import (
	"context"
	"errors"
	"net/http"

	"github.com/backflow-hub/backflow/internal/view"
)

// The paths of signing in. A handler for them exists only on a hub.
const (
	// AuthPrefix starts each of them.
	AuthPrefix = "/auth/"
	// SignInPath takes the parameter next, which is the address to go back to.
	SignInPath = AuthPrefix + "sign-in"
	// SignOutPath takes a POST.
	SignOutPath = AuthPrefix + "sign-out"
)

// Reader is who sent a request.
type Reader struct {
	// Name is the user's name. It is empty where nobody signs in.
	Name   string
	Access view.Access
}

// Identify returns the reader of a request. A live stream calls it again and again with the same request.
type Identify func(*http.Request) (Reader, error)

// ReadFleet returns the health of the clusters that the reader of a request may see.
type ReadFleet func(*http.Request) (view.Fleet, error)

// The errors that an Identify or a ReadFleet may wrap. The text of such an error is for the reader.
var (
	// ErrSignedOut means that the request has no valid session or token.
	ErrSignedOut = errors.New("you are not signed in")
	// ErrUnavailable means that the answer is not known now, and that the reader should try again.
	ErrUnavailable = errors.New("the history is not available now")
)

// Explain returns the HTTP status of an error, and what the reader may be told about it. With the status 500 the text
// says nothing of the cause, which may name what the reader must not see. The caller then logs the error.
func Explain(err error) (status int, text string) {
	switch {
	case errors.Is(err, view.ErrInvalid):
		return http.StatusBadRequest, err.Error()
	case errors.Is(err, view.ErrNotFound):
		return http.StatusNotFound, err.Error()
	case errors.Is(err, ErrSignedOut):
		return http.StatusUnauthorized, err.Error()
	case errors.Is(err, ErrUnavailable):
		return http.StatusServiceUnavailable, err.Error()
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable, "reading the history took too long; try again, or ask for less"
	}
	return http.StatusInternalServerError, "the history could not be read; the server's log has the cause"
}
