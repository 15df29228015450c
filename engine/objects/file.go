package objects

import (
	"strings"

	"github.com/backflow-hub/backflow/engine/git"
)

// ReadFile reads a file as a folder that has nothing else, at the root of the repository. Only a path that Git forbids
// is an error.
func ReadFile(path, content string) (*Folder, error) {
	tree, err := (*git.Tree)(nil).With(map[string]*string{path: &content})
	if err != nil {
		return nil, err
	}
	return Read(tree, "."), nil
}

// IsEncrypted reports whether some of the object's values are, or it cannot be decoded to tell.
func (o *Object) IsEncrypted() bool {
	// Decoding takes long, and few documents get this far.
	if !o.Generated && !strings.Contains(o.Text, "ENC[") && !strings.Contains(o.Text, "sops") {
		return false
	}
	content, err := o.Content()
	return err != nil || content.Sealed || content.DecryptErr != nil
}
