package folder

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

var errNoSealer = errors.New("it is sensitive, and the target's encryption does not work")

func errSealedBundle(file string) error {
	return fmt.Errorf("%s encrypts several documents under one MAC; give each a file of its own", file)
}

// composeSealed is compose for a sensitive object. If metadata is not nil, it
// replaces the object's own.
func (f *Folder) composeSealed(c Change, doc *document, metadata manifest.Map) (string, Outcome) {
	content, outcome := f.contentToSeal(c, doc, metadata)
	if outcome.Result < Created {
		return "", outcome
	}
	text, err := f.Sealer.Seal(content)
	if err != nil {
		return "", Outcome{Err: err}
	}
	return text, outcome
}

// contentToSeal returns what a sensitive object's document, which may be nil, should decrypt
// to, and whether it has to be written. If metadata is not nil, it replaces the object's own.
func (f *Folder) contentToSeal(c Change, doc *document, metadata manifest.Map) (manifest.Map, Outcome) {
	if f.Sealer == nil {
		return nil, Outcome{Err: errNoSealer}
	}
	want, err := manifest.Decode(c.Object.YAML())
	if err != nil {
		return nil, Outcome{Err: errors.New("its content cannot be read back")}
	}
	if doc != nil && doc.id.Namespace == "" {
		delete(metadataOf(want), "namespace")
	}
	if metadata != nil {
		want["metadata"] = runtime.DeepCopyJSON(metadata)
	}
	c.Object.Ignored(f.Ignore).Restore(want, nil)
	switch {
	case doc == nil:
		return want, Outcome{Result: Created}
	case doc.sealed:
		return want, f.compareCiphertext(c, doc, want)
	case substitution.MatchString(doc.text):
		return nil, Outcome{Err: Mismatch{cause: doc.position() + " holds a Flux variable, which is never " +
			"replaced by its value; make the change where the variable is set"}}
	}
	return want, Outcome{Result: Updated}
}

// compareCiphertext decides whether an encrypted document is written again.
func (f *Folder) compareCiphertext(c Change, doc *document, want manifest.Map) Outcome {
	verdict := f.Sealer.Compare(doc.text, want)
	// An upgrade alone rewrites no file, so one of the older form waits for a change or a request.
	convert := c.Forced && !doc.file.isBundle() && seal.HasOlderForm(doc.text)
	switch {
	case verdict == seal.Current && !convert:
		return Outcome{}
	case verdict == seal.Unverified && !c.Rewrite:
		return Outcome{Result: Unverified}
	case doc.file.isBundle():
		return Outcome{Err: errSealedBundle(doc.file.name)}
	}
	return Outcome{Result: Updated}
}

// WriteSOPSConfig gives the folder a .sops.yaml, or brings its own up to date.
func (f *Folder) WriteSOPSConfig() {
	const name = ".sops.yaml"
	if f.Sealer == nil || f.Check() != nil || f.hidden(name) {
		return
	}
	old := f.files[name]
	if old == nil && f.taken(name) || old != nil && (!strings.HasPrefix(old.text(), seal.ConfigHeader) || old.text() == f.Sealer.Config()) {
		return
	}
	config := &file{name: name}
	config.docs = []*document{{file: config, text: f.Sealer.Config()}}
	f.replace(name, config)
	f.edited[name] = true
}
