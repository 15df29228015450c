package engine

import (
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/git"
)

func TestABuildWaitsOnlyForThoseOfItsOwnNamespace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		tree, err := (*git.Tree)(nil).With(map[string]*string{
			"live/kustomization.yaml": new("resources: [a.yaml]\n"),
			"live/a.yaml":             new("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"),
		})
		g.Expect(err).NotTo(HaveOccurred())
		busy, finish := &Mirror{buildTurns: render.NewTurns(1)}, make(chan *render.Build)
		go busy.buildTurns.Run(0, func() *render.Build { return <-finish })
		synctest.Wait()

		e := &Engine{mirrors: map[types.NamespacedName]*Mirror{{Namespace: "shop", Name: "busy"}: busy}}
		built := make(chan string, 2)
		for _, namespace := range []string{"shop", "bank"} {
			f := folder.New("live")
			f.Config = new(Spec).folderConfig(&Mirror{buildTurns: e.buildTurnsOf(namespace)})
			go func() {
				f.MoveTo(tree)
				built <- namespace
			}()
		}
		synctest.Wait()
		g.Expect(built).To(Receive(Equal("bank")))
		g.Expect(built).NotTo(Receive())

		close(finish)
		g.Expect(<-built).To(Equal("shop"))
	})
}
