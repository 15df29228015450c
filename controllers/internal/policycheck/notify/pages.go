package notify

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	// maxPageBytes leaves a page within a ConfigMap even if its texts do not compress.
	maxPageBytes = 600 << 10
	// recordOverhead is more than the JSON around a record's texts takes, once it is compressed.
	recordOverhead = 64
)

// page is the entries that one ConfigMap holds. An entry stays on its page, so that a change rewrites only that one.
type page struct {
	number  int
	entries sets.Set[*entry]
	bytes   int
	// isChanged is true if the ConfigMap is out of date.
	isChanged bool
}

// storedPage is the content of a ConfigMap. It is a stored format.
type storedPage struct {
	Number  int      `json:"number"`
	Records []record `json:"records"`
}

// pages are by their number.
type pages []*page

func (p *pages) numbered(number int) *page {
	for len(*p) <= number {
		*p = append(*p, &page{number: len(*p), entries: sets.New[*entry]()})
	}
	return (*p)[number]
}

func (p *page) add(e *entry) {
	e.page = p
	p.entries.Insert(e)
	p.bytes += e.storedBytes()
}

func (p *page) remove(e *entry) {
	e.page, p.isChanged = nil, true
	p.entries.Delete(e)
	p.bytes -= e.storedBytes()
}

// update takes an entry whose record has changed. Only one that some sink knows of has a page.
func (p *pages) update(e *entry) {
	if e.page == nil && len(e.Sinks) > 0 {
		size := e.storedBytes()
		number := slices.IndexFunc(*p, func(candidate *page) bool { return candidate.bytes+size <= maxPageBytes })
		if number < 0 {
			number = len(*p)
		}
		p.numbered(number).add(e)
	}
	if e.page == nil {
		return
	}
	e.page.isChanged = true
	if len(e.Sinks) == 0 {
		e.page.remove(e)
		e.HasAlert = e.HasAlert && e.cleared == ""
	}
}

// move gives an entry a new location, with which it may no longer fit its page.
func (p *pages) move(e *entry, to location) {
	if e.location == to {
		return
	}
	if e.page != nil {
		e.page.remove(e)
	}
	e.location = to
	p.update(e)
}

func (p pages) anyChanged() bool {
	return slices.ContainsFunc(p, func(candidate *page) bool { return candidate.isChanged })
}

// takeChanged returns copies of the pages that are out of date, which then no longer count as that.
func (p pages) takeChanged() (changed []storedPage) {
	for _, current := range p {
		if !current.isChanged {
			continue
		}
		current.isChanged = false
		copied := storedPage{Number: current.number}
		for e := range current.entries {
			copied.Records = append(copied.Records, e.record)
		}
		changed = append(changed, copied)
	}
	return changed
}

// sort puts similar records together, which then compress better.
func (p storedPage) sort() {
	slices.SortFunc(p.Records, func(a, b record) int {
		return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.Name, b.Name))
	})
}

func (r record) storedBytes() int {
	size := recordOverhead + len(r.Field) + len(r.File) + len(r.Kustomization)
	for _, text := range r.identity() {
		size += len(text)
	}
	return size
}
