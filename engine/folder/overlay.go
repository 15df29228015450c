package folder

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// plan sets the trial's attempts, or its outcome if there is nothing to try. B is nil for a new object.
func (t *trial) plan(f *Folder, b *built) {
	t.expect = func(rendered manifest.Map) error {
		if want, outcome := f.follow(rendered, Change{Object: t.Object, Previous: t.Previous, Rewrite: true}); outcome.Result == Updated {
			return Mismatch{manifest.Difference(rendered, want, nil), "is set by the build, in a way that no edit of the overlay changes"}
		} else if t.outcome.Note = outcome.Note; outcome.Err != nil {
			return outcome.Err
		}
		return nil
	}
	if b == nil {
		t.planCreate(f)
		return
	}
	rendered, err := manifest.Decode(b.YAML)
	sensitive := f.Sensitive.Has(*t.Object.Type)
	switch {
	case err != nil:
		t.outcome.Err = err
	case t.Delete && b.Generated:
		t.outcome.Err = Mismatch{Cause: generated}
	case t.Delete:
		t.planDelete(b)
	case sensitive && !b.Generated && (b.own() || seal.IsSealed(rendered)):
		t.planSealed(f, b, rendered)
	default:
		want, outcome := f.follow(rendered, t.Change)
		switch *t.outcome = outcome; {
		case outcome.Result != Updated:
		case b.Generated:
			*t.outcome = Outcome{Err: Mismatch{manifest.Difference(rendered, want, nil), generated}}
		case sensitive:
			*t.outcome = Outcome{Err: Mismatch{manifest.Difference(rendered, want, nil), sensitiveBase}}
		case seal.IsSealed(rendered) && !seal.IsSealed(want):
			*t.outcome = Outcome{Err: errNotSensitive(b.File)}
		default:
			t.planUpdate(b, rendered, want)
		}
	}
}

const (
	generated     = "is the output of a generator, which is never written as a literal; change the generator's input in Git"
	sensitiveBase = "comes from a base, and a patch cannot be encrypted; change it in the base"
)

func (t *trial) planUpdate(b *built, rendered, want manifest.Map) {
	// Each way is tried once, however many of its variants come to the same.
	type way struct{ entries, renamed bool }
	var seen []manifest.Map
	for _, w := range []way{{true, true}, {true, false}, {false, true}, {false, false}} {
		from, setEntries := rendered, func(*workspace) {}
		if w.entries {
			from, setEntries = entriesFor(b, rendered, want)
		}
		rename := func(obj manifest.Map) manifest.Map { return obj }
		if w.renamed {
			rename = sourceNames(b.build)
		}
		from, to := rename(from), rename(want)
		variant := manifest.Map{"from": from, "to": to}
		if slices.ContainsFunc(seen, func(other manifest.Map) bool { return reflect.DeepEqual(other, variant) }) {
			continue
		}
		seen = append(seen, variant)
		with := func(edit attempt) attempt {
			return func(w *workspace) error {
				setEntries(w)
				return edit(w)
			}
		}
		if reflect.DeepEqual(from, to) {
			t.attempts = append(t.attempts, with(func(*workspace) error { return nil }))
			continue
		}
		if b.own() {
			t.attempts = append(t.attempts, with(func(w *workspace) error {
				return w.replaceDocument(b, b.File, b.Source, func(text string, source manifest.Map) string {
					return edited(text, manifest.Rebase(source, from, to))
				})
			}))
		}
		t.attempts = append(t.attempts, with(reusePatch(b, from, to, rename)), with(func(w *workspace) error {
			return w.addPatch(b, patchBetween(b.ID, nil, from, from, to))
		}))
	}
}

func (t *trial) planDelete(b *built) {
	t.outcome.Result = Deleted
	// Kustomize refuses a patch, or a replica count, that finds no object.
	detach := func(w *workspace) (err error) {
		w.dropEntries(b.build.Path, "replicas", func(entry any) bool { return namesObject(entry, b) && hasReplicas(b) })
		for _, p := range w.patchesOf(b) {
			err = cmp.Or(err, w.replaceDocument(b, p.file, p.id, removeDocument))
		}
		return err
	}
	if b.own() {
		t.attempts = append(t.attempts, func(w *workspace) error {
			if text := w.read(b.File); strings.Contains(text, "\nsops:") && parseText(b.File, text, nil).isBundle() {
				return errSealedBundle(b.File)
			}
			return cmp.Or(detach(w), w.replaceDocument(b, b.File, b.Source, removeDocument))
		})
	}
	t.attempts = append(t.attempts, func(w *workspace) error {
		return cmp.Or(detach(w), w.addPatch(b, manifest.Map{"$patch": "delete"}))
	})
}

func removeDocument(string, manifest.Map) string { return "" }

// planSealed writes the whole file anew. A build shows only ciphertext, so only the metadata is checked.
func (t *trial) planSealed(f *Folder, b *built, rendered manifest.Map) {
	text, _ := f.root.Find(b.File).Content()
	source := parseText(b.File, text, nil)
	for _, doc := range source.docs {
		if doc.id != b.Source {
			continue
		}
		stated, _ := manifest.Decode(doc.text)
		live, err := t.sealedMetadata(f, rendered, doc.text)
		if err != nil {
			t.outcome.Err = err
			return
		}
		sealed, outcome := f.composeSealed(t.Change, doc, manifest.Rebase(metadataOf(stated), metadataOf(rendered), live))
		switch *t.outcome = outcome; {
		case outcome.Result != Updated:
		case !reflect.DeepEqual(rendered["data"], stated["data"]) || !reflect.DeepEqual(rendered["stringData"], stated["stringData"]):
			*t.outcome = Outcome{Err: Mismatch{"data", "is changed by a patch, which would undo the edit; move that change into " + b.File}}
		case !b.own():
			*t.outcome = Outcome{Err: Mismatch{Cause: "it " + sensitiveBase}}
		case source.isBundle():
			*t.outcome = Outcome{Err: errors.New("it is sensitive, and shares " + b.File + " with other documents; give it a file of its own")}
		default:
			t.attempts = []attempt{func(w *workspace) error { return w.write(b.File, sealed) }}
		}
		return
	}
	t.outcome.Err = Mismatch{Cause: "its encrypted file cannot be found in the build"}
}

// sealedMetadata returns the live metadata that an encrypted file may hold, and
// makes the trial expect it. Like, which may be nil, is the rendered object.
func (t *trial) sealedMetadata(f *Folder, like manifest.Map, previous string) (manifest.Map, error) {
	live, err := manifest.Decode(t.Object.YAML())
	if err != nil || f.Sealer == nil {
		return nil, errors.New("it is sensitive, and the target's encryption does not work")
	}
	if like != nil {
		copyField(metadataOf(live), metadataOf(like), "namespace")
	}
	shown := runtime.DeepCopyJSON(live)
	f.Sealer.Withhold(shown, previous)
	t.Object.Ignored(f.Ignore).Restore(shown, nil)
	t.expect = func(rendered manifest.Map) error {
		copyField(metadataOf(shown), metadataOf(rendered), "namespace")
		if field := manifest.Difference(manifest.Map{"metadata": rendered["metadata"]}, manifest.Map{"metadata": shown["metadata"]}, nil); field != "" {
			return Mismatch{field, "is set by the build, in a way that no edit of the overlay changes"}
		}
		return nil
	}
	return metadataOf(live), nil
}
