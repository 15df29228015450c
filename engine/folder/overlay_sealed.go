package folder

import (
	"errors"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
)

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
			*t.outcome = Outcome{Err: Mismatch{cause: "it " + sensitiveBase}}
		case source.isBundle():
			*t.outcome = Outcome{Err: errors.New("it is sensitive, and shares " + b.File + " with other documents; give it a file of its own")}
		default:
			t.attempts = []attempt{func(w *workspace) error { return w.write(b.File, sealed) }}
		}
		return
	}
	t.outcome.Err = Mismatch{cause: "its encrypted file cannot be found in the build"}
}

// sealedMetadata returns the live metadata that an encrypted file may hold, and
// makes the trial expect it. Like, which may be nil, is the rendered object.
func (t *trial) sealedMetadata(f *Folder, like manifest.Map, previous string) (manifest.Map, error) {
	live, err := manifest.Decode(t.Object.YAML())
	if err != nil || f.Sealer == nil {
		return nil, errNoSealer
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
			return Mismatch{field, setByBuild}
		}
		return nil
	}
	return metadataOf(live), nil
}
