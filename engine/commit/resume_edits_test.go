package commit

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestWhichDifferencesAfterARestartAreEdits(t *testing.T) {
	id := configMapID("a")
	old, live, edit := configMap("a", "old"), configMap("a", "live"), configMap("a", "edit")
	// A release before the note wrote this object as live.
	noted := writtenAs("apps/v1beta1", "live")
	// with returns a tree whose only document is obj, which may be nil.
	with := func(obj *manifest.Object) *git.Tree {
		files := map[string]string{"README": "hello"}
		if obj != nil {
			files["live/shop/configmaps/a.yaml"] = obj.YAML()
		}
		return treeOf(t, files)
	}
	ours := func(before *manifest.Object) commitRun { return commitRun{before: with(before), ours: true} }
	theirs := func(before *manifest.Object) commitRun { return commitRun{before: with(before)} }
	editedAt := func(obj *manifest.Object) map[uint64]uint64 {
		return map[uint64]uint64{hashID(id): digest(folder.Config{}, folder.New("live").IsSensitive, obj)}
	}
	for name, c := range map[string]struct {
		object, document *manifest.Object
		runs             []commitRun
		checkpoint       map[uint64]uint64
		want             bool
	}{
		"no difference":                {object: live, document: live, checkpoint: editedAt(live)},
		"the object changed":           {object: live, document: old},
		"the object was deleted":       {document: old},
		"a person changed the file":    {object: live, document: edit, runs: []commitRun{theirs(live)}, want: true},
		"a person removed the file":    {object: live, runs: []commitRun{theirs(live)}, want: true},
		"a person added the file":      {document: edit, runs: []commitRun{theirs(nil)}, want: true},
		"both changed":                 {object: live, document: edit, runs: []commitRun{theirs(old)}},
		"the committer wrote last":     {object: live, document: old, runs: []commitRun{theirs(live), ours(edit)}},
		"an edit in the checkpoint":    {object: live, document: edit, checkpoint: editedAt(live), want: true},
		"its object has changed since": {object: live, document: edit, checkpoint: editedAt(old)},
		"the file lacks only the note": {object: noted, document: live, checkpoint: editedAt(live)},
		"an edit before the note":      {object: noted, document: edit, runs: []commitRun{theirs(live)}, want: true},
		"an edit after the note":       {object: noted, document: edit, runs: []commitRun{theirs(noted)}, want: true},
		"a checkpoint before the note": {object: noted, document: edit, checkpoint: editedAt(live), want: true},
		"two edits, around a commit elsewhere": {
			object: live, document: edit, runs: []commitRun{theirs(live), ours(old), theirs(old)}, want: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			current := with(c.document)
			f := folder.At(current, "live")
			history := resumeHistory{state: ResumeState{Held: c.checkpoint}, runs: c.runs}
			edited := history.findEdits(f, current, liveObjects{id: c.object})
			g := NewWithT(t)
			g.Expect(edited[id]).To(Equal(c.want))
			g.Expect(f.Tree()).To(BeIdenticalTo(current))
		})
	}
}
