package index

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
)

func TestACommitToManyFolders(t *testing.T) {
	t.Parallel()
	// Some names start with others, and one of those sorts between a folder and its files.
	clusters := []string{"c1-b"}
	for i := range 20 {
		clusters = append(clusters, "c"+strconv.Itoa(i))
	}
	var paths []string
	files := historytest.Files{}
	for _, cluster := range clusters {
		paths, files[api("1").File(cluster)] = append(paths, historytest.Folder(cluster)), api("1").YAML
	}
	repo := historytest.NewRepo(t)
	repo.Commit(historytest.Commit{Message: "Roll out", Files: files})
	f := newFixture(t, repo, paths...).sync()

	f.Expect(f.list(Filter{Areas: whole(paths...)})).
		To(And(HaveLen(len(paths)), HaveEach(HaveField("Message", "Roll out"))))
	f.Expect(f.list(Filter{Areas: whole("clusters/c1")})).To(ConsistOf(HaveField("Place", api("1").File("c1"))))
	otherBranch := Area{Folder: Folder{"other", paths[0]}, All: true}
	f.Expect(f.list(Filter{Areas: append(whole(paths[1:]...), otherBranch)})).To(HaveEach(HaveField("Message", "")))

	f.Expect(f.Retain(f.ctx, func(folder Folder) bool { return slices.Contains(paths[1:], folder.Path) })).To(Succeed())
	f.Expect(f.list(Filter{Areas: whole(paths...)})).To(HaveEach(HaveField("Message", "Roll out")))
	lists := strings.Count(f.onDisk(), "deployments\x00clusters/c7/")
	f.Expect(lists).To(Equal(2), "the directories are stored once in their table, and once in its index")
}

func TestTheToolOfAHiddenChangeIsNotShown(t *testing.T) {
	t.Parallel()
	commit := historytest.Mirror("east", "alice", api("1"), historytest.ConfigMap("pay", "rates", "1"))
	commit.Tool = "helm\nField-Manager: Vault-Sync"
	repo := historytest.NewRepo(t)
	repo.Commit(commit)
	f := newFixture(t, repo, east).sync()

	f.Expect(f.list(Filter{Areas: only(east, "shop")})).To(ConsistOf(HaveField("Tool", "")))
	f.Expect(f.list(Filter{Areas: only(east, "shop"), Text: "vault"})).To(BeEmpty())
	f.Expect(f.list(Filter{Areas: only(east, "shop", "pay"), Text: "vault"})).
		To(And(HaveLen(2), HaveEach(HaveField("Tool", "helm, Vault-Sync"))))
}
