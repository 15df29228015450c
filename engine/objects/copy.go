package objects

import (
	"fmt"

	"github.com/backflow-hub/backflow/engine/seal"
)

// Loaded returns a copy of an object from Read that is decoded and decrypted, as those from Load are. The opener may
// be nil; see Content.DecryptErr.
func (o *Object) Loaded(opener *seal.Opener) (*Object, error) {
	loaded := *o
	if err := loaded.load(opener); err != nil {
		return nil, fmt.Errorf("%s: %s: %w", o.Position, o.ID, err)
	}
	return &loaded, nil
}

// WithContent returns a loaded copy of an object that has another clean content of the same identity. The copy keeps
// the object's position and its text as written.
func (o *Object) WithContent(content Content) *Object {
	other := *o
	other.loaded = &content
	return &other
}
