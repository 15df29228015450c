package index

import (
	"math"
	"sort"
)

// period is the Unix seconds from first to last, with both. Its zero value has none.
type period struct {
	first, last int64
	isSet       bool
}

func periodOf(f Filter) period {
	p := period{first: math.MinInt64, last: math.MaxInt64, isSet: true}
	if !f.Since.IsZero() {
		p.first = f.Since.Unix() + int64(min(1, f.Since.Nanosecond()))
	}
	if !f.Until.IsZero() {
		p.last = f.Until.Unix()
	}
	return p
}

// extend makes the period cover another too.
func (p *period) extend(other period) {
	switch {
	case !p.isSet:
		*p = other
	case other.isSet:
		p.first, p.last = min(p.first, other.first), max(p.last, other.last)
	}
}

// cut returns the part of some entries that is in the period. They must be newest first.
func (p period) cut(entries []entry) []entry {
	if !p.isSet {
		return nil
	}
	entries = entries[sort.Search(len(entries), func(i int) bool { return entries[i].time <= p.last }):]
	return entries[:sort.Search(len(entries), func(i int) bool { return entries[i].time < p.first })]
}
