package historytest

import (
	"testing"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

// NewHelmFleet returns a repository in which three clusters have sealed Helm releases, with their records. Its commits:
//
//	0 to 2   alice installs shop/api 1.2.0 on east, west and north, with a Deployment
//	3        bob upgrades it to 1.3.0 on east, with a new image and the new value db.token
//	4        carol upgrades it there again, and changes only the value db.password
//	5        the record on west is encrypted again, and nothing else changes
//	6        dave fails to install pay/cache 7.0.0 on north
//	7 and 8  dave installs pay/queue 1.0.0 on west, and uninstalls it
func NewHelmFleet(t testing.TB) Fleet {
	t.Helper()
	sealed := newReleaseSealer(t)
	api := func(version, appVersion string, revision int, db manifest.Map) []Object {
		spec := helm.Spec{Chart: "api", Version: version, AppVersion: appVersion, Revision: revision}
		release := helmtest.Release{Namespace: "shop", Name: "api", Spec: spec, Values: manifest.Map{"db": db}}
		return append(sealed(release), Deployment("shop", "api", "example.com/api:"+appVersion, 2))
	}
	installed := func() []Object { return api("1.2.0", "2.0", 1, manifest.Map{"password": OldPassword}) }
	cache := sealed(helmtest.Release{
		Namespace: "pay", Name: "cache", Spec: helm.Spec{Chart: "valkey", Version: "7.0.0", Status: helm.Failed},
	})
	queue := sealed(helmtest.Release{Namespace: "pay", Name: "queue", Spec: helm.Spec{Chart: "queue"}})

	repo := NewRepo(t)
	return Fleet{Repo: repo, Commits: repo.CommitAll(
		Mirror("east", "alice", installed()...),
		Mirror("west", "alice", installed()...),
		Mirror("north", "alice", installed()...),
		Mirror("east", "bob", api("1.3.0", "2.1", 2, manifest.Map{"password": OldPassword, "token": NewPassword})...),
		Mirror("east", "carol", api("1.3.0", "2.1", 3, manifest.Map{"password": NewPassword, "token": NewPassword})...),
		Mirror("west", "alice", installed()[1]),
		Mirror("north", "dave", cache...),
		Mirror("west", "dave", queue...),
		Mirror("west", "dave", queue[0].Deleted(), queue[1].Deleted()),
	)}
}

// newReleaseSealer returns a function that gives a release's document and then its record, both encrypted.
func newReleaseSealer(t testing.TB) func(helmtest.Release) []Object {
	_, recipient, err := seal.GenerateKey()
	if err != nil {
		t.Fatal(err)
	}
	sealer, err := seal.New([]string{recipient}, []byte("the key of the fingerprints"))
	if err != nil {
		t.Fatal(err)
	}
	return func(release helmtest.Release) (objects []Object) {
		for _, doc := range []manifest.Map{release.Document(t), release.RecordDocument(t)} {
			text, err := sealer.Seal(doc)
			if err != nil {
				t.Fatal(err)
			}
			kind, _ := doc["kind"].(string)
			objects = append(objects, Object{Kind: kind, Namespace: release.Namespace, Name: release.Name, YAML: text})
		}
		return objects
	}
}
