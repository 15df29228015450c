package folder

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/folder/splice"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// compose returns the text that an object's document, which may be nil, should have.
func (f *Folder) compose(c Change, doc *document) (string, Outcome) {
	obj := c.Object
	if f.Sensitive.Has(*obj.Type) {
		return f.composeSealed(c, doc, nil)
	}
	switch {
	case doc == nil && len(obj.Ignored(f.Ignore)) == 0:
		return obj.YAML(), Outcome{Result: Created}
	case doc == nil:
		view, err := f.View(obj, nil)
		return manifest.Encode(view), Outcome{Result: Created, Err: err}
	case doc.text == obj.YAML():
		return "", Outcome{}
	}
	have, err := manifest.Decode(doc.text)
	if err != nil {
		return "", Outcome{Err: err}
	}
	want, outcome := f.follow(have, c)
	if outcome.Result != Updated {
		return "", outcome
	}
	if doc.sealed && !seal.IsSealed(want) {
		return "", Outcome{Err: errNotSensitive(doc.file.name)}
	}
	// What the hub wrote stays as it would write it, however it got there.
	if doc.text == manifest.Encode(have) {
		return manifest.Encode(want), outcome
	}
	return edited(doc.text, want), outcome
}

func errNotSensitive(file string) error {
	return fmt.Errorf("%s is encrypted, but its type is not sensitive; add it to --additional-sensitive-resources", file)
}

// edited returns a document's text, changed to read as want. If a splice does
// not survive its check, the one document is written whole.
func edited(text string, want manifest.Map) string {
	if spliced, err := splice.Apply(text, want); err == nil {
		return spliced
	}
	return preamble(text) + withLineEnds(manifest.Encode(want), text)
}

// follow returns a document or a rendered object, changed as little as it takes
// to give the live one.
func (f *Folder) follow(have manifest.Map, c Change) (manifest.Map, Outcome) {
	live, err := manifest.Decode(c.Object.YAML())
	if err != nil {
		return nil, Outcome{Err: err}
	}
	copyField(metadataOf(live), metadataOf(have), "namespace")
	c.Object.Ignored(f.Ignore).LeaveAlone(live, have)
	substituted, note := withValues(have, live, c.Previous)
	want := manifest.Update(substituted, live, c.Object.Schema)
	if note != nil {
		want = manifest.Rebase(have, substituted, want)
	}
	if reflect.DeepEqual(have, want) {
		return have, Outcome{Note: note}
	}
	return want, Outcome{Result: Updated, Note: note}
}

func metadataOf(obj manifest.Map) manifest.Map {
	meta, _ := obj["metadata"].(manifest.Map)
	return meta
}

func copyField(to, from manifest.Map, key string) {
	if value, ok := from[key]; ok {
		to[key] = value
	} else {
		delete(to, key)
	}
}

var substitution = regexp.MustCompile(`\$\{[A-Za-z_][^}]*\}`)

// withValues returns have with the live value wherever Flux has substituted a
// variable, and a note that names the first such field. A variable that reaches
// the cluster as it is, as in a shell script, is plain text.
func withValues(have, live manifest.Map, previous *manifest.Object) (_ manifest.Map, note error) {
	substitute := func(path string, value, now any) any {
		text, _ := value.(string)
		if !strings.Contains(text, "${") || value == now {
			return value
		}
		variables := substitution.FindAllString(text, -1)
		// Flux turns $${a} into ${a}, so that one proves nothing.
		literal := func(v string) bool {
			return !strings.Contains(text, "$"+v) && (strings.Contains(fmt.Sprint(now), v) || previous != nil && strings.Contains(previous.YAML(), v))
		}
		if len(variables) == 0 || slices.ContainsFunc(variables, literal) {
			return value
		}
		if note == nil {
			note = Mismatch{path, fmt.Sprintf("holds the Flux variable %s, which is never replaced by its value; change it where the variable is set", variables[0])}
		}
		return now
	}
	result := runtime.DeepCopyJSON(have)
	manifest.Pairs(result, live, substitute)
	return result, note
}

// View returns an object without its ignored fields, and without those of
// another version of it, which may be nil.
func (c Config) View(obj, other *manifest.Object) (manifest.Map, error) {
	view, err := manifest.Decode(obj.YAML())
	if err != nil {
		return nil, err
	}
	if obj.Ignored(c.Ignore).LeaveAlone(view, nil); other != nil {
		other.Ignored(c.Ignore).LeaveAlone(view, nil)
	}
	return view, nil
}

// Same reports whether two versions of an object differ at most in ignored fields.
func (c Config) Same(a, b *manifest.Object) bool {
	if a == nil || b == nil || a.Same(b) {
		return (a == nil) == (b == nil)
	}
	if len(a.Ignored(c.Ignore)) == 0 && len(b.Ignored(c.Ignore)) == 0 {
		return false
	}
	viewA, errA := c.View(a, b)
	viewB, errB := c.View(b, a)
	return errA == nil && errB == nil && reflect.DeepEqual(viewA, viewB)
}
