package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// adopt mirrors Deployments into files that are there already, which must take no commit.
func (b *bench) adopt(files map[string]string, count int) {
	must(b.repo.Commit("main", files))
	b.start()
	b.createDeployments(count)
	if b.mirror("live", "", "{resources: [deployments]}"); b.commits() != 1 {
		must(fmt.Errorf("adoption made a commit:\n%.2000s", need(b.repo.Git("show", "main"))))
	}
}

func benchHandWritten(b *bench) {
	files := map[string]string{}
	for i := range folderSize {
		files[fmt.Sprintf("live/team-%d.yaml", i/10)] += "---\n" + deployment(i)
	}
	b.adopt(files, folderSize)
	r := row{work: "one edit among 3,000 hand-written", measured: milliseconds(b.medianEdit(func(i int) { must(b.setImage(i*100, "1.0.1")) }))}
	if at := slices.IndexFunc(b.rows, func(r row) bool { return r.work == generatedEdit }); at >= 0 {
		r.baseline, r.limit, r.against = b.rows[at].measured, b.rows[at].measured.times(2), "generated"
	}
	b.add(r)
}

func benchOverlay(b *bench) {
	const size = 200
	files := map[string]string{"live/kustomization.yaml": "namespace: bench\nresources: [../base]\n", "base/kustomization.yaml": "resources:\n"}
	for i := range size {
		files[fmt.Sprintf("base/app-%d.yaml", i)] = strings.Replace(deployment(i), "  namespace: bench\n", "", 1)
		files["base/kustomization.yaml"] += fmt.Sprintf("- app-%d.yaml\n", i)
	}
	b.adopt(files, size)
	b.report("one edit in an overlay of 200, new patch", milliseconds(b.medianEdit(func(i int) { must(b.setImage(i, "1.0.1")) })), milliseconds(time.Second))
	b.report("one edit in an overlay of 200, reused patch", milliseconds(b.medianEdit(func(i int) { must(b.setImage(i, "1.0.2")) })), milliseconds(time.Second))
}
