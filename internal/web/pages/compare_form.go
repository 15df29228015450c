package pages

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// stateData is what the pages of what clusters hold share.
type stateData struct {
	// Values fill the form.
	Values  url.Values
	Choices view.Choices
	// HasLabels is true with a hub, which alone knows the labels of clusters.
	HasLabels bool
	// Problem says what is wrong with the form.
	Problem string
	// FirstPage and NextPage are the addresses of other pages of the list. Each is empty if there is none.
	FirstPage, NextPage string

	path string
}

func newStateData(r request, path string) (stateData, error) {
	choices, err := view.ReadChoices(r.Context(), r.access)
	return stateData{Values: r.values, Choices: choices, HasLabels: !r.access.Local, path: path}, err
}

// Field returns the text of one of the form's fields.
func (d stateData) Field(name string) string { return strings.Join(d.Values[name], ", ") }

// With returns the address of the first page, with a parameter set or, if the value is empty, left out.
func (d stateData) With(name, value string) string {
	return link.To(d.path, with(with(d.Values, "cursor", ""), name, value))
}

// Unfiltered returns the address without the filters of objects. It is empty if there are none.
func (d stateData) Unfiltered() string {
	values := with(d.Values, "cursor", "")
	before := link.To(d.path, values)
	for _, name := range []string{"namespace", "kind", "name", "q", "state", "odd", "differing"} {
		values.Del(name)
	}
	if after := link.To(d.path, values); after != before {
		return after
	}
	return ""
}

// Options returns the choices of a select. A value that is not among them is kept, so that the form shows the address.
func (d stateData) Options(name string, names []string) []choice {
	value := strings.TrimSpace(d.Values.Get(name))
	at := slices.Index(names, value)
	if at < 0 {
		at = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, value) })
	}
	if at < 0 && value != "" {
		at, names = len(names), append(slices.Clone(names), value)
	}
	options := make([]choice, len(names))
	for i, text := range names {
		options[i] = choice{Text: text, Current: i == at}
	}
	return options
}

func (d *stateData) setPages(next string) {
	if d.Values.Get("cursor") != "" {
		d.FirstPage = d.With("cursor", "")
	}
	if next != "" {
		d.NextPage = d.With("cursor", next)
	}
}

// explain keeps an error that the reader can mend in the form, so that the form is shown again.
func (d *stateData) explain(err error) (status int, _ error) {
	switch {
	case errors.Is(err, view.ErrInvalid):
		status = http.StatusBadRequest
	case errors.Is(err, view.ErrNotFound):
		status = http.StatusNotFound
	default:
		return 0, err
	}
	d.Problem = err.Error()
	return status, nil
}
