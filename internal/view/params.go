package view

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/backflow-hub/backflow/engine/history"
)

// The limits of any parameter.
const (
	// MaxValueLength is in bytes.
	MaxValueLength = 4096
	// MaxValues is the most values of a parameter that takes a list.
	MaxValues = 200
)

// params reads the parameters of a query. It keeps the first error, so that a parser need not check each read.
// A parameter that is empty counts as absent, because a form sends all its fields.
type params struct {
	values url.Values
	// now is what an age counts from. A time with no zone is in its zone.
	now time.Time
	err error
}

// failf notes that a parameter is wrong.
func (p *params) failf(name, format string, args ...any) {
	if p.err == nil {
		p.err = invalidf(name+": "+format, args...)
	}
}

// all returns the values of a parameter that may be repeated.
func (p *params) all(name string) (values []string) {
	if len(p.values[name]) > MaxValues {
		p.failf(name, "it has more than %d values", MaxValues)
		return nil
	}
	for _, value := range p.values[name] {
		value = strings.TrimSpace(strings.TrimPrefix(value, "\ufeff"))
		switch {
		case len(value) > MaxValueLength:
			p.failf(name, "it is longer than %d bytes", MaxValueLength)
		case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
			p.failf(name, "it is not UTF-8 text")
		case value != "" && !slices.Contains(values, value):
			values = append(values, value)
		}
	}
	return values
}

// text returns a parameter that has one value.
func (p *params) text(name string) string {
	values := p.all(name)
	if len(values) > 1 {
		p.failf(name, "it is given %d times, and takes one value", len(values))
	}
	if len(values) != 1 {
		return ""
	}
	return values[0]
}

// required is text for a parameter that must be given.
func (p *params) required(name string) string {
	value := p.text(name)
	if value == "" {
		p.failf(name, "it is required")
	}
	return value
}

// list returns a parameter that may be repeated, or have commas between its values.
func (p *params) list(name string) (values []string) {
	for value := range strings.SplitSeq(strings.Join(p.all(name), ","), ",") {
		if value = strings.TrimSpace(value); value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
		if len(values) > MaxValues {
			p.failf(name, "it has more than %d values", MaxValues)
			return nil
		}
	}
	return values
}

// number returns a whole number from 1 to most, or 0 if the parameter is absent.
func (p *params) number(name string, most int) int {
	text := p.text(name)
	number, err := strconv.Atoi(text)
	if text != "" && (err != nil || number < 1 || number > most) {
		p.failf(name, "%.40q is not a number from 1 to %d", text, most)
		return 0
	}
	return number
}

// flag also takes what a checkbox sends.
func (p *params) flag(name string) bool {
	text := p.text(name)
	switch strings.ToLower(text) {
	case "true", "1", "on", "yes":
		return true
	case "", "false", "0", "off", "no":
	default:
		p.failf(name, "%.40q is neither true nor false", text)
	}
	return false
}

// lostPlus finds a zone's offset whose + was not escaped in a URL, and so became a space.
var lostPlus = regexp.MustCompile(`(:\d\d(?:\.\d+)?) +(\d\d):?(\d\d)$`)

// time reads a time or an age, as backflow log does. It is zero if the parameter is absent.
func (p *params) time(name string) time.Time {
	text := p.text(name)
	if text == "" {
		return time.Time{}
	}
	for _, spelling := range []string{strings.ToLower(text), lostPlus.ReplaceAllString(text, "$1+$2:$3")} {
		if parsed, ok := history.ParseTime(spelling, p.now); ok {
			return parsed
		}
	}
	p.failf(name, "%.40q is no time (2026-01-31 14:00, 2026-01-31T14:00:00Z) or age (2h, 3d)", text)
	return time.Time{}
}

// selector returns nil if the parameter is absent. If it is repeated, all of its values must match.
func (p *params) selector(name string) labels.Selector {
	text := strings.Join(p.all(name), ",")
	if text == "" {
		return nil
	}
	selector, err := labels.Parse(text)
	if err != nil {
		p.failf(name, "%.80q is no label selector, such as env=prod: %.200v", text, err)
		return nil
	}
	return selector
}

var commitPattern = regexp.MustCompile(`^[0-9a-f]{4,40}$`)

// commit returns a hash or the start of one, in lower case.
func (p *params) commit(name string) string {
	text := strings.ToLower(p.text(name))
	if text != "" && !commitPattern.MatchString(text) {
		p.failf(name, "%.50q is not a commit's hash, or at least its first 4 digits", text)
		return ""
	}
	return text
}
