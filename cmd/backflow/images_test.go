package main

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
)

// imagesRunner returns a function that runs the command on a repository, and returns what it prints.
func imagesRunner(t *testing.T, fleet historytest.Fleet) func(args ...string) (string, error) {
	cache := t.TempDir()
	return func(args ...string) (string, error) {
		var stdout strings.Builder
		cmd := newImagesCommand()
		cmd.SilenceUsage, cmd.SilenceErrors = true, true
		cmd.SetOut(&stdout)
		cmd.SetArgs(append(args, "--repo", fleet.Dir, "--cache-dir", cache))
		err := cmd.ExecuteContext(t.Context())
		return stdout.String(), err
	}
}

func TestImagesOfARepository(t *testing.T) {
	g := NewWithT(t)
	fleet := historytest.NewFleet(t)
	run := imagesRunner(t, fleet)

	// The first run has no index yet, and its answer must be complete.
	printed, err := run("-o", "json")
	g.Expect(err).NotTo(HaveOccurred())
	var images view.Images
	g.Expect(json.Unmarshal([]byte(printed), &images)).To(Succeed())
	g.Expect(images.Clusters).To(Equal([]string{"east", "north", "west"}))
	g.Expect(images.Items[1].Cells[2].Changed.Commit).To(Equal(fleet.Commits[1]))

	g.Expect(run("-n", "shop")).To(MatchRegexp(`^NAMESPACE +WORKLOAD +CONTAINER +east +north +west\n` +
		`shop +Deployment/api +api +example.com/api:1.1 \* \(\w+\)( +example.com/api:1.0 \(\w+\)){2}\n$`))
	g.Expect(run("LEDGER", "--list", "--cluster", "west")).To(MatchRegexp(
		`AUTHOR\npay +Deployment/ledger +ledger +west +example.com/ledger:2.2 +2026-01-0.* dave\n$`))
	g.Expect(run("--cluster", "north,west", "--differing")).To(BeEmpty())

	g.Expect(run("--cluster", "south")).Error().To(MatchError(HaveSuffix("the folder has east, north, west")))
	g.Expect(run("--list", "-o", "json")).Error().To(MatchError(ContainSubstring("cannot be combined")))
	g.Expect(run(strings.Repeat("a", 300))).Error().To(MatchError("TEXT: it is longer than 256 bytes"))
}

func TestTheMatrixEscapesWhatAClusterWrote(t *testing.T) {
	now := time.Now()
	images := view.Images{Clusters: []string{"a\tb", "c"}, Items: []view.ImageRow{{
		Kind: "Job", Namespace: "shop", Name: "x\ny", Container: "z", Init: true,
		Cells: []view.ImageCell{{Cluster: "c", Image: "\x1b[2J", Changed: &view.Origin{Time: now.Add(time.Hour)}}},
	}}}
	var stdout strings.Builder
	NewWithT(t).Expect(printImageMatrix(&stdout, images, now)).To(Succeed())
	NewWithT(t).Expect(stdout.String()).To(Equal(`NAMESPACE   WORKLOAD   CONTAINER   a\tb   c
shop        Job/x\ny   z (init)    -      \x1b[2J (0s)
`))
}

func TestImagesHasHelmReleases(t *testing.T) {
	g := NewWithT(t)
	run := imagesRunner(t, historytest.NewHelmFleet(t))
	g.Expect(run()).To(MatchRegexp(`^NAMESPACE +WORKLOAD .*\nshop +Deployment/api .*\n\n` +
		`NAMESPACE +HELM RELEASE +east +north +west\n` +
		`pay +cache +- +valkey-7.0.0 failed \(\w+\) +-\n` +
		`shop +api +api-1.3.0 \* \(\w+\)( +api-1.2.0 \(\w+\)){2}\n$`))
	g.Expect(run("--kind", "helmrelease", "--list", "--cluster", "east")).To(MatchRegexp(
		`^NAMESPACE +HELM RELEASE .*AUTHOR\nshop +api +east +api-1.3.0 +2.1 +3 +deployed +2026-01-0.* bob\n$`))
}
