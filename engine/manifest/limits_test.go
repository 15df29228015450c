package manifest

import (
	"errors"
	"strings"
	"testing"

	"github.com/backflow-hub/backflow/engine/catalog"
)

func TestALiveObjectIsRefusedJustWhereItCouldNotBeReadBack(t *testing.T) {
	widget := func(spec any) *Object {
		return New(&catalog.Type{Group: "example.com", Version: "v1", Kind: "Widget"}, Map{"metadata": Map{"name": "a"}, "spec": spec}, nil)
	}
	nested := func(levels int, wrap func(any) any) (v any) {
		for v = "x"; levels > 1; levels-- {
			v = wrap(v)
		}
		return v
	}
	inMap, inList := func(v any) any { return Map{"a": v} }, func(v any) any { return []any{v} }
	room := maxSize - len(widget("x").YAML()) + 1
	for name, c := range map[string]struct {
		within, past any
		want         error
	}{
		"maps":  {nested(maxDepth, inMap), nested(maxDepth+1, inMap), errTooDeep},
		"lists": {nested(maxDepth, inList), nested(maxDepth+1, inList), errTooDeep},
		"size":  {strings.Repeat("x", room), strings.Repeat("x", room+1), errTooLarge},
	} {
		within := widget(c.within)
		if _, err := Decode(within.YAML()); err != nil || within.Err != nil {
			t.Errorf("%s: got %v and %v at the limit", name, within.Err, err)
		}
		if past := widget(c.past); !errors.Is(past.Err, c.want) || len(past.YAML()) > 200 {
			t.Errorf("%s: got %v and %d bytes past the limit", name, past.Err, len(past.YAML()))
		}
	}
}
