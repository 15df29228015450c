package watch

import (
	"testing"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestAnEventThatAListHasOvertakenIsOutdated(t *testing.T) {
	at := func(uid, version string) *manifest.Object {
		return &manifest.Object{UID: uid, ResourceVersion: version}
	}
	for name, c := range map[string]struct {
		cached, event *manifest.Object
		deleted, want bool
	}{
		"a new object":                     {nil, at("a", "5"), false, false},
		"an earlier state":                 {at("a", "10"), at("a", "9"), false, true},
		"a later state":                    {at("a", "9"), at("a", "10"), false, false},
		"a version that never changes":     {at("a", "1"), at("a", "1"), false, false},
		"no versions":                      {at("a", ""), at("a", ""), false, false},
		"a delete with an earlier version": {at("a", "10"), at("a", "9"), true, false},
		"the delete of a former namesake":  {at("b", "10"), at("a", "9"), true, true},
	} {
		if got := isOutdated(c.cached, c.event, c.deleted); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
