package view

import (
	"path"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/inventory"
)

func TestWhichFoldersLookLikeClusters(t *testing.T) {
	// Each file has one object, which is named like it.
	for name, test := range map[string]struct{ dir, files, want string }{
		"side by side":          {".", "east/a east/b west/a north/c top", "east north west"},
		"further down":          {".", "fleet/east/shop/a fleet/west/shop/a docs/b", "fleet/east fleet/west"},
		"at two depths":         {"f", "f/prod/east/a f/prod/west/a f/test/a", "f/prod/east f/prod/west f/test"},
		"one cluster":           {".", "shop/a shop/b pay/c", ""},
		"one cluster, one copy": {".", "shop/a shop/b shop/c pay/d pay/e pay/a", ""},
		"linked from elsewhere": {"f", "base/a other/a", ""},
		"no objects":            {".", "", ""},
	} {
		var items []inventory.Item
		for file := range strings.FieldsSeq(test.files) {
			object := &inventory.Object{ID: manifest.ID{Kind: "Pod", Name: path.Base(file)}}
			items = append(items, inventory.Item{Object: object, Place: file})
		}
		NewWithT(t).Expect(strings.Join(foldersLikeClusters(test.dir, items), " ")).To(Equal(test.want), name)
	}
}
