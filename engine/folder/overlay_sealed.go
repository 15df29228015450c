package folder

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

const breaksDecryption = "is set by the build under a key that has to be encrypted, so SOPS could not decrypt " +
	"the result; take it out of the kustomization, or rename the object's own annotation or field"

// planSealed writes the whole file anew. A build shows only ciphertext, so only the metadata is checked.
func (t *trial) planSealed(f *Folder, b *built, rendered manifest.Map) {
	text, _ := f.root.Find(b.File).Content()
	source := parseText(b.File, text, nil)
	at := slices.IndexFunc(source.docs, func(doc *document) bool { return doc.id == b.Source })
	if at < 0 {
		t.outcome.Err = Mismatch{cause: "its encrypted file cannot be found in the build"}
		return
	}
	edit, err := t.newSealedEdit(f)
	if err != nil {
		t.outcome.Err = err
		return
	}
	doc, change := source.docs[at], t.Change
	stated, _ := manifest.Decode(doc.text)
	// A base is never written, so its form is no reason to report it.
	change.Forced = change.Forced && b.own()
	content, outcome := f.contentToSeal(change, doc, edit.sourceMetadata(stated, rendered))
	if outcome == (Outcome{}) && slices.ContainsFunc(seal.PlainValues(rendered), isInMetadata) {
		// The kustomization has changed, and now spoils a file that is current.
		outcome.Result = Updated
	}
	patched := func(field string) bool { return !reflect.DeepEqual(rendered[field], stated[field]) }
	switch *t.outcome = outcome; {
	case outcome.Result != Updated:
	case patched("data") || patched("stringData"):
		*t.outcome = Outcome{Err: Mismatch{"data",
			"is changed by a patch, which would undo the edit; move that change into " + b.File}}
	case !b.own():
		*t.outcome = Outcome{Err: Mismatch{cause: "it " + sensitiveBase}}
	case source.isBundle():
		*t.outcome = Outcome{Err: errors.New("it is sensitive, and shares " + b.File +
			" with other documents; give it a file of its own")}
	default:
		t.attempts = edit.attempts(content, func(w *workspace, text string) error { return w.write(b.File, text) })
	}
}

// planSealedCreate adds a sensitive object's file to a build. The first attempts leave out all
// that the kustomizations add, and the later ones only what they add to the name.
func (t *trial) planSealedCreate(f *Folder, build *render.Build, name string) {
	edit, err := t.newSealedEdit(f)
	if err != nil {
		t.outcome.Err = err
		return
	}
	chain := kustomizationsAbove(build, name)
	add := func(w *workspace, text string) error { return w.addResource(chain[len(chain)-1], name, text, t) }
	for _, bare := range []bool{true, false} {
		source := manifest.Map{"metadata": runtime.DeepCopyJSON(metadataOf(edit.live))}
		for _, file := range chain {
			undo(build.Kustomizations[file], source, bare)
		}
		content, outcome := f.contentToSeal(t.Change, nil, metadataOf(source))
		if *t.outcome = outcome; outcome.Err != nil {
			return
		}
		t.attempts = append(t.attempts, edit.attempts(content, add)...)
	}
}

// sealedEdit encrypts an object so that it still decrypts after a build. SOPS refuses a plain
// value under a key that it takes for encrypted, so a first render shows what to avoid.
type sealedEdit struct {
	sealer *seal.Sealer
	// live is the object in the cluster, and expected is that without its ignored fields.
	live, expected manifest.Map
	// buildSets are the annotations that the build sets. The file leaves them to it.
	buildSets map[string]bool
	// labelClashes is true if the build sets a label with the key of an encrypted annotation.
	labelClashes bool
}

// newSealedEdit also makes the trial expect the live metadata.
func (t *trial) newSealedEdit(f *Folder) (*sealedEdit, error) {
	live, err := manifest.Decode(t.Object.YAML())
	if err != nil || f.Sealer == nil {
		return nil, errNoSealer
	}
	edit := &sealedEdit{sealer: f.Sealer, live: live, expected: runtime.DeepCopyJSON(live), buildSets: map[string]bool{}}
	t.Object.Ignored(f.Ignore).Restore(edit.expected, nil)
	t.expect = edit.check
	return edit, nil
}

// sourceMetadata returns the metadata that a document must state for the build to give the live one.
func (e *sealedEdit) sourceMetadata(stated, rendered manifest.Map) manifest.Map {
	live, meta := maps.Clone(metadataOf(e.live)), runtime.DeepCopyJSON(metadataOf(stated))
	copyField(live, metadataOf(rendered), "namespace")
	// Ciphertext must not be encrypted again. Where the build keeps it, the live value takes its place.
	for _, field := range []string{"annotations", "labels"} {
		entries, _ := meta[field].(manifest.Map)
		before := len(entries)
		maps.DeleteFunc(entries, func(_ string, value any) bool {
			text, _ := value.(string)
			return seal.IsCiphertext(text)
		})
		if before > 0 && len(entries) == 0 {
			delete(meta, field)
		}
	}
	return manifest.Rebase(meta, metadataOf(rendered), live)
}

// attempts write the content, and then once more if the check has found something to avoid.
func (e *sealedEdit) attempts(content manifest.Map, write func(w *workspace, text string) error) []attempt {
	first := func(w *workspace) error {
		text, err := e.seal(content)
		if err != nil {
			return err
		}
		return write(w, text)
	}
	second := func(w *workspace) error {
		if len(e.buildSets) == 0 && !e.labelClashes {
			return errUnfit
		}
		return first(w)
	}
	return []attempt{first, second}
}

func (e *sealedEdit) seal(content manifest.Map) (string, error) {
	content = runtime.DeepCopyJSON(content)
	annotations, _ := metadataOf(content)["annotations"].(manifest.Map)
	live, _ := metadataOf(e.live)["annotations"].(manifest.Map)
	// One that the cluster lacks is removed by a patch, and the MAC would miss it.
	maps.DeleteFunc(annotations, func(key string, _ any) bool { return e.buildSets[key] || live[key] == nil })
	if e.labelClashes {
		return e.sealer.SealAllAnnotations(content)
	}
	return e.sealer.Seal(content)
}

// check returns an error unless a rendered object has the live metadata, and decrypts.
func (e *sealedEdit) check(rendered manifest.Map) error {
	plain := seal.PlainValues(rendered)
	// The paths are sorted, so annotations come before labels.
	for _, path := range plain {
		switch {
		case !isInMetadata(path):
		case path[1] == "annotations":
			e.buildSets[path[2]] = true
		case !e.buildSets[path[2]]:
			e.labelClashes = true
		}
	}
	copyField(metadataOf(e.expected), metadataOf(rendered), "namespace")
	want := seal.WithoutBuildAnnotations(manifest.Map{"metadata": e.expected["metadata"]})
	got := seal.WithoutBuildAnnotations(manifest.Map{"metadata": rendered["metadata"]})
	if field := manifest.Difference(seal.Unknown(got, want), want, nil); field != "" {
		return Mismatch{field, setByBuild}
	}
	if len(plain) > 0 {
		return Mismatch{strings.Join(plain[0], "."), breaksDecryption}
	}
	return nil
}

// isInMetadata reports whether a path leads to a label or an annotation.
func isInMetadata(path []string) bool { return len(path) == 3 && path[0] == "metadata" }
