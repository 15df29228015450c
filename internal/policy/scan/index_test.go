package scan

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/historytest"
)

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	api := pod("api", "a:1", "settings")
	const unreadable, open = "Unreadable east/settings.yaml", "Unknown api ConfigMap"
	for name, test := range map[string]struct {
		files files
		want  []string
	}{
		"broken": {files{"east/settings.yaml": configMap("settings") + "a: ["}, []string{unreadable, open}},
		"another": {
			files{"east/settings.yaml": configMap("b") + "a: ["}, []string{unreadable, "Fail api ConfigMap alice"},
		},
		"large": {files{"east/settings.yaml": strings.Repeat("#", git.MaxFileSize+1)}, []string{unreadable, open}},
		"in LFS": {
			files{"east/settings.yaml": "version https://git-lfs.github.com/spec/v1\n"}, []string{unreadable, open},
		},
		"hidden": {
			files{"east/settings.yaml": configMap("settings"), "east/.gittargetignore": "settings.yaml\n"},
			[]string{open},
		},
		"in a chart": {
			files{"east/c/Chart.yaml": "name: c\n", "east/c/templates/a.yaml": "name: {{ .Release.Name }}\n"},
			[]string{open},
		},
		"not built": {
			files{"east/k/kustomization.yaml": "resources: [none.yaml]\n"},
			[]string{"Unreadable east/k/kustomization.yaml", open},
		},
	} {
		test.files["east/api.yaml"] = api
		clone, hashes := historyOf(t, commit{Files: test.files})
		result := scanAndBlame(t, New(testChecks(t), Limits{}).Folder(east()), clone, hashes[0])
		NewWithT(t).Expect(summarize(result)).To(Equal(test.want), name)
	}
}

func TestSymlinksAndSubmodulesAreFollowedOrNamed(t *testing.T) {
	g := NewWithT(t)
	repo := historytest.NewRepo(t)
	first := repo.Commit(commit{Files: files{
		"east/api.yaml": pod("api", "a:1"), "shared/web.yaml": pod("web", "a:1"), "target": "../shared/web.yaml",
	}})
	repo.Git("read-tree", first)
	repo.Git("update-index", "--add", "--cacheinfo", "120000,"+repo.Git("rev-parse", first+":target")+",east/web.yaml",
		"--cacheinfo", "160000,"+first+",east/vendor")
	repo.Reset(repo.Git("commit-tree", "-p", first, "-m", "Link", repo.Git("write-tree")))
	repo.Commit(commit{Author: "bob", Files: files{"shared/web.yaml": pod("web", "a:latest")}})

	clone := cloneOf(t, repo.Dir)
	f := New(testChecks(t), Limits{}).Folder(east())
	g.Expect(scanAndBlame(t, f, clone, clone.Lookup(first)[0]).Findings).To(BeEmpty())
	g.Expect(summarize(scanAndBlame(t, f, clone, clone.Tip))).To(
		Equal([]string{"Unreadable east/vendor", "Fail web forbidLatest bob"}))
}

func TestASmallRepositoryThatRepeatsATreeWithoutEndIsRefused(t *testing.T) {
	g := NewWithT(t)
	repo, file := historytest.NewRepo(t), filepath.Join(t.TempDir(), "tree")
	tree := plumbing.NewHash(repo.Git("write-tree"))
	for range 4 {
		var encoded []byte
		for i := range 1000 {
			encoded = fmt.Appendf(encoded, "40000 %03d\x00%s", i, tree[:])
		}
		g.Expect(os.WriteFile(file, encoded, 0o600)).To(Succeed())
		tree = plumbing.NewHash(repo.Git("hash-object", "-t", "tree", "-w", file))
	}
	repo.Reset(repo.Git("commit-tree", "-m", "Repeat", tree.String()))
	clone := cloneOf(t, repo.Dir)
	g.Expect(New(nil, Limits{}).Folder(Options{}).Scan(t.Context(), clone, clone.Tip)).To(MatchError(git.ErrLimit))
}
