package commit

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

func TestANamespaceStaysUntilItsObjectsHaveGone(t *testing.T) {
	b := newSharedBranch(t)
	namespace := manifest.New(&catalog.Type{Version: "v1", Resource: "namespaces", Kind: "Namespace"},
		manifest.Map{"metadata": manifest.Map{"name": "shop"}}, nil)
	b.target.Change(watch.Change{Op: watch.Create, Object: namespace}, Author{})
	b.target.Change(watch.Change{Op: watch.Delete, Object: namespace, Gone: true}, person("alice"))
	b.target.Change(watch.Change{Op: watch.Delete, Object: b.objects["a"], Gone: true}, Author{})
	b.drain()
	b.Expect(b.repo.Files("main")).To(And(HaveLen(2), HaveKey("live/_cluster/namespaces/shop.yaml")))
	b.Expect(b.target.Status()).To(And(HaveField("Retained", 1), HaveField("Skipped", BeEmpty())))

	b.Expect(b.repo.Commit("main", map[string]string{"live/shop/configmaps/b.yaml": "", "README": "hello"})).To(Succeed())
	b.drain()
	b.Expect(b.repo.Files("main")).To(ConsistOf("hello"))
	b.Expect(b.git("log", "-1", "--format=%an", "main")).To(Equal("alice"))
}
