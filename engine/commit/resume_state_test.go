package commit

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/watch"
)

func TestTheHashesInACheckpointNeverChange(t *testing.T) {
	obj, noted := configMap("a", "one"), writtenAs("apps/v1beta1", "one")
	never := func(catalog.Type) bool { return false }
	always := func(catalog.Type) bool { return true }
	st := step{targetPlan: &targetPlan{target: &Target{folder: folder.New("live")}}}
	for name, c := range map[string]struct{ got, want uint64 }{
		"an ID":                          {hashID(configMapID("a")), 0x4b0498f34860ef7f},
		"an object":                      {digest(folder.Config{}, never, obj), 0xfb5ebb487e7bee41},
		"an object that gained a note":   {digest(folder.Config{}, never, noted), 0xfb5ebb487e7bee41},
		"no object":                      {digest(folder.Config{}, never, nil), 1},
		"a sensitive object with no key": {digest(folder.Config{}, always, obj), 2},
		"a refused update":               {st.versionOf(change{op: watch.Update, object: obj}), 0xa54c61e7e149dfdd},
		"a refused delete":               {st.versionOf(change{op: watch.Delete, object: obj}), 0x2aa04a0231caefca},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(c.got).To(Equal(c.want)) })
	}
}
