package folder

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// plan sets the trial's attempts, or its outcome if there is nothing to try. B is nil for a new object.
func (t *trial) plan(f *Folder, b *built) {
	t.expect = func(rendered manifest.Map) error {
		if want, outcome := f.follow(rendered, Change{Object: t.Object, Previous: t.Previous, Rewrite: true}); outcome.Result == Updated {
			return Mismatch{manifest.Difference(rendered, want, nil), setByBuild}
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
	sensitive := f.mustEncrypt(t.Object)
	switch {
	case err != nil:
		t.outcome.Err = err
	case t.Delete && b.Generated:
		t.outcome.Err = Mismatch{cause: generated}
	case t.Delete:
		t.planDelete(b)
	case sensitive && !b.Generated && (b.own() || seal.IsSealed(rendered)):
		t.planSensitive(f, b, rendered)
	default:
		want, outcome := f.follow(rendered, t.Change)
		switch *t.outcome = outcome; {
		case outcome.Result != Updated:
		case b.Generated:
			*t.outcome = Outcome{Err: Mismatch{manifest.Difference(rendered, want, nil), generated}}
		case sensitive:
			*t.outcome = Outcome{Err: Mismatch{manifest.Difference(rendered, want, nil), sensitiveBase}}
		default:
			t.planUpdate(b, rendered, want)
		}
	}
}

// planSensitive plans the change of an object that is encrypted, or has to be.
func (t *trial) planSensitive(f *Folder, b *built, rendered manifest.Map) {
	if !seal.IsSealed(rendered) && f.keepsPlain(t.Object) {
		if _, outcome := f.follow(rendered, t.Change); outcome.Result != Updated {
			*t.outcome = outcome
			return
		}
	}
	if err := f.checkSealer(t.Object); err != nil {
		t.outcome.Err = err
		return
	}
	t.planSealed(f, b, rendered)
}

const (
	generated     = "is the output of a generator, which is never written as a literal; change the generator's input in Git"
	setByBuild    = "is set by the build, in a way that no edit of the overlay changes"
	sensitiveBase = "comes from a base, and a patch cannot be encrypted; change it in the base"
)

func (t *trial) planUpdate(b *built, rendered, want manifest.Map) {
	withEntries, setEntries := entriesFor(b, rendered, want)
	toSource := sourceNames(b.build)
	noEntries, asRendered := func(*workspace) {}, func(obj manifest.Map) manifest.Map { return obj }
	// Each way is tried once, however many of its variants come to the same.
	var seen []manifest.Map
	for _, way := range []struct {
		from    manifest.Map
		prepare func(*workspace)
		rename  func(manifest.Map) manifest.Map
	}{{withEntries, setEntries, toSource}, {withEntries, setEntries, asRendered}, {rendered, noEntries, toSource}, {rendered, noEntries, asRendered}} {
		from, to := way.rename(way.from), way.rename(want)
		variant := manifest.Map{"from": from, "to": to}
		if slices.ContainsFunc(seen, func(other manifest.Map) bool { return reflect.DeepEqual(other, variant) }) {
			continue
		}
		seen = append(seen, variant)
		with := func(edit attempt) attempt {
			return func(w *workspace) error {
				way.prepare(w)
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
		t.attempts = append(t.attempts, with(reusePatch(b, from, to, way.rename)), with(func(w *workspace) error {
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
			if w.isSealedBundle(b.File) {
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
