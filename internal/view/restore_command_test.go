package view

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/index"
)

func TestNoCredentialIsInACommandOrALink(t *testing.T) {
	for url, want := range map[string]string{
		"https://bob:hunter2@git.example.com/a/b.git":    "https://git.example.com/a/b.git",
		"https://hunter2@git.example.com/a/b.git":        "https://git.example.com/a/b.git",
		"https://git.example.com/a/b?token=hunter2":      "https://git.example.com/a/b",
		"ssh://git:hunter2@git.example.com:2222/a/b.git": "ssh://git@git.example.com:2222/a/b.git",
		"git@git.example.com:a/b.git":                    "git@git.example.com:a/b.git",
		"ftp://bob:hunter2@git.example.com/a":            "",
	} {
		g := NewWithT(t)
		g.Expect(Repository{URL: url}.address()).To(Equal(want))
		g.Expect(Repository{URL: url}.commitURL(git.Hash{1})).NotTo(ContainSubstring("hunter2"))
	}
}

func TestTheWordsOfARestore(t *testing.T) {
	const rest = "--repo '/my clone' --path east --at abc"
	for want, command := range map[string]restoreCommand{
		"deployment.apps/api -n shop " + rest: {
			id: manifest.ID{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "api"},
		},
		"service./api " + rest:         {id: manifest.ID{Kind: "Service", Name: "api"}, hasNamesake: true},
		`'role/a'\''; $(b)' ` + rest:   {id: manifest.ID{Kind: "Role", Name: "a'; $(b)"}},
		rest + " -- --kubeconfig=/a/b": {id: manifest.ID{Kind: "--kubeconfig=", Name: "a/b"}},
	} {
		command.repository, command.folder, command.at = Repository{Dir: "/my clone"}, "east", "abc"
		NewWithT(t).Expect(command.String()).To(Equal("backflow restore " + want))
	}
}

func TestARestoresFolderHasOneCluster(t *testing.T) {
	g := NewWithT(t)
	directories := index.Directories{
		{Path: ".", Cluster: "root"},
		{Path: "east", Cluster: "east"},
		{Path: "shared", Cluster: "north"},
		{Path: "shared", Cluster: "west"},
	}
	g.Expect(folderOf("east/shop/a.yaml", "east", directories)).To(Equal("east"))
	g.Expect(folderOf("eastern/shop/a.yaml", "east", directories)).To(Equal("eastern/shop"))
	g.Expect(folderOf("shop/a.yaml", "root", directories)).To(Equal("shop"))
	g.Expect(folderOf("shared/shop/a.yaml", "west", directories)).To(Equal("shared/shop"))
	g.Expect(folderOf("overlays/a/kustomization.yaml", "", directories)).To(Equal("overlays/a"))
}
