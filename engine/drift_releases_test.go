package engine

import (
	"testing"

	"filippo.io/age"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

func TestTheRevisionOfAReleaseIsNoDrift(t *testing.T) {
	g := NewWithT(t)
	key, err := age.GenerateX25519Identity()
	g.Expect(err).NotTo(HaveOccurred())
	sealer, err := seal.New([]string{key.Recipient().String()}, []byte("key"))
	g.Expect(err).NotTo(HaveOccurred())
	values := manifest.Map{"replicas": 2}
	inGit := helmtest.Release{Spec: helm.Spec{Revision: 7, RollbackTo: 5}, Values: values}
	sealed, err := sealer.Seal(inGit.Document(t))
	g.Expect(err).NotTo(HaveOccurred())

	differences := func(text string, live *manifest.Object) []Difference {
		tree, err := (*git.Tree)(nil).With(map[string]*string{"live/api.yaml": &text})
		g.Expect(err).NotTo(HaveOccurred())
		listing := watch.Listing{Namespace: "shop", Selected: []*manifest.Object{live}}
		config := folder.Config{Sensitive: catalog.Sensitive(), Sealer: sealer}
		found, err := compareFolder(tree, "live", config, []*watch.LiveList{{Type: live.Type, Listing: listing}})
		g.Expect(err).NotTo(HaveOccurred())
		return found.differences
	}
	changed := ConsistOf(HaveField("State", Changed))
	same := helmtest.Release{Values: values}.Object(t)
	newer := helmtest.Release{Spec: helm.Spec{Version: "2.0.0"}, Values: values}.Object(t)
	g.Expect(differences(sealed, same)).To(BeEmpty())
	g.Expect(differences(sealed, newer)).To(changed)
	g.Expect(differences(sealed, helmtest.Release{Values: manifest.Map{"replicas": 3}}.Object(t))).To(changed)

	plain := manifest.Encode(inGit.DocumentWithoutValues())
	g.Expect(differences(plain, same.Derived.WithoutValues)).To(BeEmpty())
	g.Expect(differences(plain, newer.Derived.WithoutValues)).To(changed)
}
