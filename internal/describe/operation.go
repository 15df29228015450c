package describe

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

// Operation is one run of Helm that changed a release.
type Operation struct {
	// Verb is Helm's command: install, upgrade, rollback or uninstall.
	Verb            string
	Namespace, Name string
	Failed          bool
}

// summary words an operation, as in "upgrade shop/api: chart 1.2.0 → 1.3.0". It reads only the release's document,
// because a field of any other object may come from a value.
func (o Operation) summary(changes []Change, columns int) string {
	name := Change{ID: manifest.ID{Namespace: o.Namespace, Name: o.Name}}.name()
	sentence := func(name, details string) string {
		words := o.Verb + " " + name
		if o.Failed {
			words += " failed"
		}
		if details != "" {
			words += ": " + details
		}
		return words
	}
	details := o.details(changes)
	for shown := min(len(details), maxDetails); shown > 0; shown-- {
		whole := sentence(name, joinDetails(details[:shown])+andMore(len(details)-shown))
		if width(whole) <= columns {
			return whole
		}
	}
	if len(details) > 0 {
		first := joinDetails(details[:1])
		if nameColumns := columns - width(sentence("", first)); nameColumns >= min(width(name), minNameColumns/2) {
			return sentence(shorten(name, nameColumns), first)
		}
	}
	return shorten(sentence(shorten(name, columns-width(sentence("", ""))), ""), columns)
}

func (o Operation) details(changes []Change) []detail {
	at := slices.IndexFunc(changes, func(c Change) bool {
		return helm.IsRelease(c.ID) && c.ID.Namespace == o.Namespace && c.ID.Name == o.Name
	})
	if at < 0 || o.Verb == "uninstall" {
		return nil
	}
	before, after := decodeRelease(changes[at].Before), decodeRelease(changes[at].After)
	if chart := Chart(after); chart != "" && (before == nil || o.Verb == "install") {
		return []detail{{noun: "chart", outcome: chart}}
	}
	return releaseDetails(before, after, false)
}
