package watch

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// releaseForm is one of the documents that a sink gets for a cached HelmRelease.
type releaseForm uint8

const (
	withValues releaseForm = iota
	withoutValues
	recordForm
)

// releaseForms returns those that a subscription gets. The record is first, so that a folder which has a release's
// document has its record too.
func (r *resolution) releaseForms() []releaseForm {
	if r.valuesWithheld {
		return []releaseForm{withoutValues}
	}
	return []releaseForm{recordForm, withValues}
}

func (f releaseForm) typ() *catalog.Type {
	if f == recordForm {
		return new(catalog.HelmReleaseRecord())
	}
	return new(catalog.HelmRelease())
}

// of returns a HelmRelease, which may be nil, in this form.
func (f releaseForm) of(obj *manifest.Object) *manifest.Object {
	hasContent := obj != nil && obj.Derived != nil && obj.Derived.Record != nil
	switch {
	case f == withoutValues && hasContent:
		return obj.Derived.WithoutValues
	case f == recordForm && hasContent:
		return obj.Derived.Record
	case f == recordForm && obj != nil:
		record := *obj
		record.Type = f.typ()
		return &record
	}
	return obj
}

// omits reports whether there is nothing to write in this form. A damaged release is reported once, and not for its
// record too.
func (f releaseForm) omits(obj *manifest.Object) bool { return f == recordForm && obj.Err != nil }

func (f releaseForm) listing(l Listing) Listing {
	selected := l.Selected
	l.Selected, l.Others = nil, slices.Clone(l.Others)
	for _, obj := range selected {
		if f.omits(obj) {
			l.Others = append(l.Others, obj.Name)
		} else {
			l.Selected = append(l.Selected, f.of(obj))
		}
	}
	return l
}

func (f releaseForm) snapshot(s Snapshot) Snapshot {
	result := Snapshot{Type: f.typ(), Version: s.Version, Dropped: s.Dropped}
	for _, l := range s.Listed {
		result.Listed = append(result.Listed, f.listing(l))
	}
	for _, obj := range s.Deleted {
		result.Deleted = append(result.Deleted, f.of(obj))
	}
	return result
}
