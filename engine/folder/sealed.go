package folder

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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
	if f.Sealer == nil {
		return "", Outcome{Err: errNoSealer}
	}
	want, err := manifest.Decode(c.Object.YAML())
	if err != nil {
		return "", Outcome{Err: errors.New("its content cannot be read back")}
	}
	result, previous := Created, ""
	if doc != nil {
		if result, previous = Updated, doc.text; doc.id.Namespace == "" {
			delete(metadataOf(want), "namespace")
		}
	}
	if doc != nil && !doc.sealed && substitution.MatchString(doc.text) {
		return "", Outcome{Err: Mismatch{cause: doc.position() + " holds a Flux variable, which is never replaced by its value; make the change where the variable is set"}}
	}
	if metadata != nil {
		want["metadata"] = metadata
	}
	// Before the ignored fields go, since an annotation may hold a copy of one.
	withheld := f.Sealer.Withhold(want, previous)
	c.Object.Ignored(f.Ignore).Restore(want, nil)
	if doc != nil && doc.sealed {
		noted := !slices.ContainsFunc(withheld, func(comment string) bool { return !strings.Contains(previous, comment) })
		switch verdict := f.Sealer.Compare(doc.text, want); {
		case verdict == seal.Current && noted:
			return "", Outcome{}
		case verdict == seal.Unverified && !c.Rewrite:
			return "", Outcome{Result: Unverified}
		case doc.file.isBundle():
			return "", Outcome{Err: errSealedBundle(doc.file.name)}
		}
	}
	text, err := f.Sealer.Seal(want)
	if err != nil {
		return "", Outcome{Err: err}
	}
	return strings.Join(append(withheld, text), "\n"), Outcome{Result: result}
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

func errNotSensitive(file string) error {
	return fmt.Errorf("%s is encrypted, but its type is not sensitive; add it to --additional-sensitive-resources", file)
}
