package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

// retrySeconds is how long a client should wait after the status 503.
const retrySeconds = "5"

// errorBody is the answer with any status but 200.
type errorBody struct {
	Error string `json:"error"`
}

// WriteError answers with an error in the API's form. It is for handlers that refuse a request before the API gets it.
func WriteError(w http.ResponseWriter, status int, text string) {
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="backflow"`)
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", "GET, HEAD")
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", retrySeconds)
	}
	// Any string can be encoded.
	body, _ := encode(errorBody{Error: text})
	write(w, status, body)
}

func write(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	// The answers hold text from clusters, which a browser must not take for markup.
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	// The write fails only if the client has gone.
	_, _ = w.Write(body)
}

// encode returns JSON that is safe to print in a terminal. It leaves an & as it is, so that a link can be copied.
func encode[T any](value T) ([]byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return []byte(escape.JSON(body.String())), nil
}

// explain returns the status of an error, and what the reader may be told about it.
func explain(err error) (status int, text string) {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.status, refused.text
	}
	return reader.Explain(err)
}

// refusal is an error that the API itself finds in a request. Its text is for the reader.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func refusef(status int, format string, args ...any) error {
	return refusal{status: status, text: fmt.Sprintf(format, args...)}
}
