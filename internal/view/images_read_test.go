package view_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	ht "github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func (r reader) images(query string) view.Images {
	r.t.Helper()
	images, err := ask(r, query, view.ParseImagesQuery, view.ReadImages)
	r.Expect(err).NotTo(HaveOccurred(), query)
	return images
}

// imageLines has each cell's tag, and a ! after an odd one.
func imageLines(images view.Images) (lines []string) {
	for _, row := range images.Items {
		line := row.Name + "/" + row.Container
		for _, cell := range row.Cells {
			_, tag, _ := strings.Cut(cell.Image, ":")
			line += " " + cell.Cluster + "=" + tag + map[bool]string{true: "!"}[cell.Odd]
		}
		lines = append(lines, line)
	}
	return lines
}

func setBy(r reader, row view.ImageRow) (commits []string) {
	for _, cell := range row.Cells {
		r.Expect(cell.Changed).NotTo(BeNil(), "%s on %s", row.Container, cell.Cluster)
		commits = append(commits, cell.Changed.Commit)
	}
	return commits
}

func checkImages(r reader, fleet ht.Fleet) {
	all := []string{"ledger/ledger east=2.1! north=2.2 west=2.2", "api/api east=1.1! north=1.0 west=1.0"}
	images := r.images("")
	r.Expect(imageLines(images)).To(Equal(all))
	r.Expect(images.Items[1].Usual).To(Equal("example.com/api:1.0"))
	commits := fleet.Commits
	r.Expect(setBy(r, images.Items[0])).To(Equal([]string{commits[6], commits[8], commits[8]}))
	// East's last change only scaled it.
	r.Expect(setBy(r, images.Items[1])).To(Equal([]string{commits[3], commits[2], commits[1]}))
	cell := images.Items[1].Cells[0]
	r.Expect(r.change(cell.Changed.Link).Summary).To(Equal("api: image 1.0 → 1.1"))
	r.Expect(r.object(cell.Link).Latest.Commit).To(Equal(commits[4]))

	tie := r.images("cluster=east,west&namespace=shop")
	r.Expect(imageLines(tie)).To(Equal([]string{"api/api east=1.1 west=1.0"}))
	r.Expect(tie.Items[0]).To(And(HaveField("Usual", ""), HaveField("Differs", true)))
	r.Expect(imageLines(r.images("q=LEDGER:2.1"))).To(Equal(all[:1]))
	r.Expect(r.images("cluster=north,west&differing=true").Items).To(BeEmpty())
	r.Expect(r.images("kind=cronjobs").Items).To(BeEmpty())
	second := r.images("limit=1&cursor=" + r.images("limit=1").Next)
	r.Expect(imageLines(second)).To(Equal(all[1:]))
	r.Expect(second).To(And(HaveField("Total", 2), HaveField("Differing", 2), HaveField("Next", "")))
}

func TestEachContainerHasItsOwnTime(t *testing.T) {
	t.Parallel()
	cronJob := func(main, side, setup string) ht.Commit {
		job := ht.NewObject("batch/v1", "CronJob", "shop", "report", "spec: {jobTemplate: {spec: {template: {spec: {"+
			"containers: [{name: main, image: a:"+main+"}, {name: side, image: b:"+side+"}], "+
			"initContainers: [{name: a-setup, image: c:"+setup+"}]}}}}}\n")
		// No commit names a cluster.
		return ht.Commit{Files: ht.Files{"report.yaml": job.YAML}}
	}
	repo := ht.NewRepo(t)
	commits := repo.CommitAll(cronJob("1", "1", "1"), cronJob("2", "1", "1"), cronJob("2", "1", "2"))
	r := newReader(t, viewtest.Local(t, repo))
	times := func(images view.Images) (set []string) {
		for _, row := range images.Items {
			set = append(set, setBy(r, row)...)
		}
		return set
	}

	images := r.images("")
	r.Expect(imageLines(images)).To(Equal([]string{
		"report/main (no cluster)=2", "report/side (no cluster)=1", "report/a-setup (no cluster)=2",
	}))
	r.Expect(images.Items[2].Init).To(BeTrue())
	r.Expect(times(images)).To(Equal([]string{commits[1], commits[0], commits[2]}))

	// After a rollback the file is one that has been read before, and the time is not.
	rollback := repo.Commit(cronJob("1", "1", "1"))
	viewtest.Sync(t, r.access)
	r.Expect(times(r.images(""))).To(Equal([]string{rollback, commits[0], rollback}))
}
