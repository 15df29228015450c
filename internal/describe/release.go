package describe

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/helm"
)

// withoutRecords leaves out the record of each release that is among the changes, since it changes with its release.
func withoutRecords(changes []Change) []Change {
	if !slices.ContainsFunc(changes, func(c Change) bool { return helm.IsRecord(c.ID) }) {
		return changes
	}
	releases := map[string]bool{}
	for _, c := range changes {
		if helm.IsRelease(c.ID) {
			releases[c.name()] = true
		}
	}
	hasRelease := func(c Change) bool { return helm.IsRecord(c.ID) && releases[c.name()] }
	return slices.DeleteFunc(slices.Clone(changes), hasRelease)
}

// decodeRelease returns nil for a document that cannot be read. A sealed one can be, since its spec and the keys of its
// values are not encrypted.
func decodeRelease(document string) manifest.Map {
	if document == "" || len(document) > maxDecodedSize {
		return nil
	}
	release, err := manifest.Decode(document)
	if err != nil {
		return nil
	}
	return release
}

// Chart returns the name and the version of a release's chart, as in "api 1.2.0". It is empty if there is neither.
func Chart(release manifest.Map) string {
	return escape.Line(joinWords(scalarText(specField(release, "chart")), scalarText(specField(release, "version"))))
}

func specField(release manifest.Map, key string) any {
	spec, _ := release["spec"].(manifest.Map)
	return spec[key]
}

// releaseDetails lists what differs between two versions of a release, the most important first. It names the keys of
// values, and never shows a value. The status is left out for a sentence that tells of it in other words.
func releaseDetails(before, after manifest.Map, withStatus bool) (details []detail) {
	if before == nil || after == nil {
		return nil
	}
	differs := func(key string) bool { return !reflect.DeepEqual(specField(before, key), specField(after, key)) }
	add := func(noun, key string) {
		d := difference{before: specField(before, key), after: specField(after, key)}
		details = append(details, detail{noun: noun, outcome: d.outcomeWithValues()})
	}
	switch {
	case differs("chart"):
		details = append(details, detail{noun: "chart", outcome: Chart(before) + " → " + Chart(after)})
	case differs("version"):
		add("chart", "version")
	case differs("appVersion"):
		add("app version", "appVersion")
	}
	if withStatus && differs("status") {
		add("status", "status")
	}
	if revision := helm.ReadSpec(after).RollbackTo; revision > 0 && differs("revision") {
		details = append(details, detail{outcome: fmt.Sprintf("back to revision %d", revision)})
	}
	// Ciphertext differs whether or not the value does.
	old := seal.AssumeUnchanged(manifest.Map{"values": before["values"]}, after)
	next := seal.AssumeUnchanged(manifest.Map{"values": after["values"]}, old)
	oldValues, _ := old["values"].(manifest.Map)
	nextValues, _ := next["values"].(manifest.Map)
	details = append(details, valueDetails("", oldValues, nextValues)...)
	if len(details) == 0 && differs("revision") {
		add("revision", "revision")
	}
	return details
}

// valueDetails names the values that differ by their paths, as Helm's --set does. A list counts as one value, because
// the names of its items are values too.
func valueDetails(prefix string, before, after manifest.Map) (details []detail) {
	for _, key := range sortedKeys(before, after) {
		d := difference{before: before[key], after: after[key]}
		old, wasMap := d.before.(manifest.Map)
		next, isMap := d.after.(manifest.Map)
		switch {
		case (wasMap || d.before == nil) && (isMap || d.after == nil):
			details = append(details, valueDetails(prefix+key+".", old, next)...)
		case !reflect.DeepEqual(d.before, d.after):
			details = append(details, detail{noun: "value", key: prefix + key, outcome: d.outcome()})
		}
	}
	return details
}
