package folder

import "github.com/backflow-hub/backflow/engine/folder/internal/hide"

// Hides reports whether the folder would leave a regular file unread, because it is ignored or is a chart's template.
// The path is from the root of the tree. Only the files that ControlsVisibility names decide that, so the tree needs no
// others.
func (f *Folder) Hides(file string) bool {
	name := f.relative(file)
	return f.hidden.HidesFile(name) || hide.IsChartTemplate(f.root.Dir(f.dir), name)
}
