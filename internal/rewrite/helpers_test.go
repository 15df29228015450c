package rewrite

import (
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

func decode(g *WithT, text string) manifest.Map {
	doc, err := manifest.Decode(text)
	g.Expect(err).NotTo(HaveOccurred())
	return doc
}

func load(g *WithT, text string) *objects.Folder {
	tree, err := (*git.Tree)(nil).With(map[string]*string{"live/a.yaml": &text})
	g.Expect(err).NotTo(HaveOccurred())
	f, err := objects.Load(tree, "live", nil)
	g.Expect(err).NotTo(HaveOccurred())
	return f
}

func contentOf(g *WithT, o *objects.Object) manifest.Map {
	content, err := o.Content()
	g.Expect(err).NotTo(HaveOccurred())
	return content.Value
}

func mapRules(g *WithT, entries ...string) Rules {
	m, err := ParseMap(entries)
	g.Expect(err).NotTo(HaveOccurred())
	return Rules{Map: m}
}

func patchRules(g *WithT, text string) Rules {
	patches, err := ParsePatches("p.yaml", text)
	g.Expect(err).NotTo(HaveOccurred())
	return Rules{Patches: patches}
}

// rewritten goes through the function that the rules leave on a folder.
func rewritten(g *WithT, rules Rules, doc manifest.Map) manifest.Map {
	f := &objects.Folder{}
	_, err := rules.Apply(f)
	g.Expect(err).NotTo(HaveOccurred())
	result, err := f.Rewrite(doc)
	g.Expect(err).NotTo(HaveOccurred())
	return result
}
