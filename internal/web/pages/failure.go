package pages

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

const (
	// partPrefix starts the paths of what a script puts into an open page.
	partPrefix = "/part/"
	// maxQueryBytes is the length of the longest query.
	maxQueryBytes = 16 << 10
)

// pageError is an error of one of the views' kinds, whose text is for the reader.
type pageError struct {
	kind error
	text string
}

func (e pageError) Error() string { return e.text }
func (e pageError) Unwrap() error { return e.kind }

var errNoSuchPage = pageError{view.ErrNotFound, "there is no page at this address"}

// parseQuery refuses what URL.Query would leave out silently, because a filter that is left out shows too much.
func parseQuery(r *http.Request) (url.Values, error) {
	if len(r.URL.RawQuery) > maxQueryBytes {
		return nil, pageError{view.ErrInvalid, "the address is longer than 16 KiB"}
	}
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, pageError{view.ErrInvalid, "the address is damaged: " + err.Error()}
	}
	return values, nil
}

// failureData says what went wrong and what to do next.
type failureData struct {
	Heading, Text, Advice string
	Next                  choice
}

// failure returns the page of an error.
func (s *Site) failure(r *http.Request, err error) page {
	status, text := s.explain(r, err)
	isPart := strings.HasPrefix(r.URL.Path, partPrefix)
	if status == http.StatusUnauthorized && !isPart {
		return page{redirect: link.To(reader.SignInPath, url.Values{"next": {r.URL.RequestURI()}})}
	}
	if isPart {
		return page{template: "problem", data: text, status: status, part: true}
	}

	data := failureData{Text: text, Next: choice{Text: "Go to the timeline", Address: link.TimelinePath}}
	switch status {
	case http.StatusBadRequest:
		data.Heading = "This address is not valid"
		data.Advice = "If it came from a chat, check that all of it was copied."
	case http.StatusNotFound:
		data.Heading = "Not found"
		data.Advice = "Check the address, or search the timeline."
	default:
		data.Heading = "This page cannot be shown now"
		data.Next = choice{Text: "Try again", Address: r.URL.RequestURI()}
	}
	return page{template: "failure", title: data.Heading, data: data, status: status}
}

// explain is reader.Explain, and logs the cause that the reader is not told.
func (s *Site) explain(r *http.Request, err error) (status int, text string) {
	status, text = reader.Explain(err)
	if status == http.StatusInternalServerError && r.Context().Err() == nil {
		s.options.Log.Error(err, "Cannot read the history for a page", "path", r.URL.Path)
	}
	return status, text
}
