package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// mirrorIntoFiles mirrors Deployments into files that are there already. That must not make a commit.
func (b *bench) mirrorIntoFiles(files map[string]string, count int) {
	must(b.repo.Commit("main", files))
	b.start()
	b.createDeployments(count)
	b.mirrorDeployments()
	if b.commits() != 1 {
		must(fmt.Errorf("adoption made a commit:\n%.2000s", mustGet(b.repo.Git("show", "main"))))
	}
}

// benchHandWritten measures one edit in files that a person wrote, with ten Deployments in each.
func benchHandWritten(b *bench) {
	files := map[string]string{}
	for i := range folderSize {
		files[fmt.Sprintf("live/team-%d.yaml", i/10)] += "---\n" + deployment(i)
	}
	b.mirrorIntoFiles(files, folderSize)
	took := b.medianEdit(func(i int) { must(b.setImage(i*100, "1.0.1")) })
	result := row{work: "one edit among 3,000 hand-written", measured: milliseconds(took)}
	// There is a goal only if benchFolder has run.
	generated := slices.IndexFunc(b.rows, func(r row) bool { return r.work == generatedEdit })
	if generated >= 0 {
		result.baseline = b.rows[generated].measured
		result.against = "generated"
		result.limit = result.baseline.times(2)
	}
	b.add(result)
}

// overlayFiles returns a base with size Deployments, and the overlay live.
func overlayFiles(size int) map[string]string { return overlayFilesIn(namespace, size) }

// overlayFilesIn is overlayFiles for an overlay that renders into any namespace.
func overlayFilesIn(namespace string, size int) map[string]string {
	files := map[string]string{
		"live/kustomization.yaml": "namespace: " + namespace + "\nresources: [../base]\n",
		"base/kustomization.yaml": "resources:\n",
	}
	for i := range size {
		files[fmt.Sprintf("base/app-%d.yaml", i)] = strings.Replace(deployment(i), "  namespace: bench\n", "", 1)
		files["base/kustomization.yaml"] += fmt.Sprintf("- app-%d.yaml\n", i)
	}
	return files
}

// benchOverlay measures edits that become patches in a Kustomize overlay.
func benchOverlay(b *bench) {
	const size = 200
	b.mirrorIntoFiles(overlayFiles(size), size)
	limit := milliseconds(time.Second)
	b.report("one edit in an overlay of 200, new patch", milliseconds(b.medianImageEdit("1.0.1")), limit)
	b.report("one edit in an overlay of 200, reused patch", milliseconds(b.medianImageEdit("1.0.2")), limit)
}
