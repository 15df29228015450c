package render

import (
	"fmt"
	"testing"

	"github.com/backflow-hub/backflow/engine/remote"
)

func BenchmarkOverlay(b *testing.B) {
	base, overlay := "resources:\n", "namespace: shop\nresources: [../base]\npatches:\n"
	files := map[string]*string{"base/kustomization.yaml": &base, "live/kustomization.yaml": &overlay}
	for i := range 200 {
		head := fmt.Sprintf("apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: app-%d\n", i)
		files[fmt.Sprintf("base/%d.yaml", i)] = new(head + "spec:\n  template:\n    spec:\n      containers:\n      - {name: main, image: a, env: [{name: A, value: b}]}\n")
		if base += fmt.Sprintf("- %d.yaml\n", i); i < 15 {
			files[fmt.Sprintf("live/%d.yaml", i)] = new(head + "spec: {replicas: 3}\n")
			overlay += fmt.Sprintf("- path: %d.yaml\n", i)
		}
	}
	tree, err := (*remote.Tree)(nil).With(files)
	if err != nil {
		b.Fatal(err)
	}
	var build *Build
	for b.Loop() {
		if build = Run(tree, "live/kustomization.yaml", build); len(build.Resources) != 200 {
			b.Fatal(build.Err)
		}
	}
}
