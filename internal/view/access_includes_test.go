package view

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/index"
)

func TestWhetherOneAccessIncludesAnother(t *testing.T) {
	folder := func(path string) index.Folder { return index.Folder{Branch: "main", Path: path} }
	east := Source{Folder: folder("east"), All: true, Target: "ops/east"}
	west := Source{Folder: folder("west"), All: true, Target: "ops/west"}
	granted := func(namespaces ...string) Source { return Source{Folder: east.Folder, Namespaces: namespaces} }

	for name, test := range map[string]struct {
		less, more []Source
	}{
		"a first target":    {nil, []Source{east}},
		"another target":    {[]Source{east}, []Source{west, east}},
		"another namespace": {[]Source{granted("shop")}, []Source{granted("pay", "shop")}},
		"the whole folder":  {[]Source{granted("shop")}, []Source{{Folder: east.Folder, All: true}}},
		"the target's name": {[]Source{{Folder: east.Folder, All: true}}, []Source{east}},
	} {
		g := NewWithT(t)
		less, more := Access{Sources: test.less}, Access{Sources: test.more}
		g.Expect(more.Includes(less)).To(BeTrue(), name)
		g.Expect(less.Includes(less)).To(BeTrue(), name)
		g.Expect(less.Includes(more)).To(BeFalse(), name)
	}
}
