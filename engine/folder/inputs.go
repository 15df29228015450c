package folder

import (
	"github.com/backflow-hub/backflow/engine/folder/internal/paths"
	"github.com/backflow-hub/backflow/engine/git"
)

// OutsideInputs returns the files outside the folder that its kustomizations looked for, by their paths from the root
// of the tree. The hash is zero for one that was not there. It says nothing of where symlinks lead.
func (f *Folder) OutsideInputs() map[string]git.Hash {
	inputs := map[string]git.Hash{}
	for _, build := range f.builds.Current() {
		for name, entry := range build.Inputs {
			if !paths.Within(name, f.dir) {
				inputs[name] = entry.Hash()
			}
		}
	}
	return inputs
}
