package folder

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
)

var substitution = regexp.MustCompile(`\$\{[A-Za-z_][^}]*\}`)

// variables keeps Flux's ${VAR} substitutions from being replaced by their values.
type variables struct{ Change }

// in returns a variable in a text that Flux substitutes, or nothing. One that
// reaches the cluster as it is, as in a shell script, is plain text.
func (v variables) in(value any) string {
	text, _ := value.(string)
	if !strings.Contains(text, "${") {
		return ""
	}
	found := substitution.FindAllString(text, -1)
	// Flux turns $${a} into ${a}, so that one proves nothing.
	literal := func(name string) bool {
		return !strings.Contains(text, "$"+name) && (strings.Contains(v.Object.YAML(), name) || v.Previous != nil && strings.Contains(v.Previous.YAML(), name))
	}
	if len(found) == 0 || slices.ContainsFunc(found, literal) {
		return ""
	}
	return found[0]
}

func holdsVariable(path, name string) Mismatch {
	return Mismatch{strings.TrimPrefix(path, "."), fmt.Sprintf("holds the Flux variable %s, which is never replaced by its value; make the change in Git, or where the variable is set", name)}
}

// withValues returns have with the live value in the place of each variable, and
// a note that names the first such field.
func (v variables) withValues(have, live manifest.Map) (_ manifest.Map, note error) {
	result := runtime.DeepCopyJSON(have)
	manifest.Pairs(result, live, func(path string, value, now any) any {
		name := v.in(value)
		if name == "" || value == now {
			return value
		}
		if note == nil {
			note = holdsVariable(path, name)
		}
		return now
	})
	return result, note
}

// check returns an error if an edit loses a variable, or changes the length of a
// list whose items are known by one: there is no telling which item is its value.
func (v variables) check(path string, have, want any) error {
	if reflect.DeepEqual(have, want) {
		return nil
	}
	switch have := have.(type) {
	case manifest.Map:
		other, _ := want.(manifest.Map)
		for _, key := range slices.Sorted(maps.Keys(have)) {
			if _, kept := other[key]; !kept && v.in(key) != "" {
				return holdsVariable(path, v.in(key))
			}
			if err := v.check(path+"."+key, have[key], other[key]); err != nil {
				return err
			}
		}
	case []any:
		other, _ := want.([]any)
		became := manifest.Align(have, other)
		for i, item := range have {
			var now any
			if at := slices.Index(became, i); at >= 0 {
				now = other[at]
			}
			if name := v.in(item); name != "" && len(have) != len(other) {
				return holdsVariable(path, name)
			}
			if err := v.check(fmt.Sprintf("%s[%d]", path, i), item, now); err != nil {
				return err
			}
		}
	default:
		if name := v.in(have); name != "" {
			return holdsVariable(path, name)
		}
	}
	return nil
}
