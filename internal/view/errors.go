package view

import (
	"errors"
	"fmt"
)

// The kinds of error that a view returns, for errors.Is. The text of such an error is for the reader. Any other error
// is a failure, whose text may name what the reader must not see: it belongs in a log.
var (
	// ErrInvalid means that a query is wrong. The error names the parameter.
	ErrInvalid = errors.New("invalid query")
	// ErrNotFound means that something does not exist, or that the reader may not see it. The words are the same.
	ErrNotFound = errors.New("not found")
)

type readerError struct {
	kind error
	text string
}

func (e readerError) Error() string { return e.text }
func (e readerError) Unwrap() error { return e.kind }

func invalidf(format string, args ...any) error {
	return readerError{kind: ErrInvalid, text: fmt.Sprintf(format, args...)}
}

func notFoundf(format string, args ...any) error {
	return readerError{kind: ErrNotFound, text: fmt.Sprintf(format, args...)}
}
