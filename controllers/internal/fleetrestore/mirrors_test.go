package fleetrestore

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

func TestAClusterIsNotRestoredFromItsOwnMirror(t *testing.T) {
	const refused, inDoubt = "mirrors this cluster into the folder", "there is no telling"
	to := destination{
		cluster: "west", clusterID: "id", folder: location{"main", "live/apps"}, inputs: []string{"base/a.yaml"},
	}
	byName := func(branch, path string) mirror { return mirror{cluster: "west", folder: location{branch, path}} }
	for name, test := range map[string]struct {
		mirror mirror
		want   string
	}{
		"the folder":            {byName("main", "live/apps"), refused},
		"above it":              {byName("main", "live"), refused},
		"the root":              {byName("main", "."), refused},
		"inside it":             {byName("main", "live/apps/shop"), refused},
		"its Kustomize base":    {byName("main", "base"), refused},
		"a longer name":         {byName("main", "live/apps2"), ""},
		"another branch":        {byName("other", "live/apps"), ""},
		"another cluster":       {mirror{cluster: "east", clusterID: "other", folder: to.folder, hasWritten: true}, ""},
		"another provider name": {mirror{cluster: "east", clusterID: "id", folder: to.folder}, refused},
		"no identity yet":       {mirror{cluster: "east", folder: to.folder}, ""},
		"no identity at all":    {mirror{cluster: "east", folder: to.folder, hasWritten: true}, inDoubt},
	} {
		want := BeNil()
		if test.want != "" {
			want = HaveField("Message", ContainSubstring(test.want))
		}
		NewWithT(t).Expect(checkNotMirrored(to, []mirror{test.mirror})).To(want, name)
	}
}

func TestMirrorsAreFoundThroughAnyGitProvider(t *testing.T) {
	var providers []api.GitProvider
	var targets []api.GitTarget
	for namespace, url := range map[string]string{
		"a": "https://git.example.com/fleet.git", "b": "git@git.example.com:fleet",
		"c": "https://git.example.com/other",
	} {
		named := metav1.ObjectMeta{Namespace: namespace, Name: "git"}
		providers = append(providers, api.GitProvider{ObjectMeta: named, Spec: api.GitProviderSpec{URL: url}})
		targets = append(targets, api.GitTarget{ObjectMeta: named, Spec: api.GitTargetSpec{
			ProviderRef: api.GitProviderReference{Name: "git"}, Branch: "main", Path: "./" + namespace + "/",
		}})
	}
	own := &api.GitProvider{Spec: api.GitProviderSpec{URL: "https://git.example.com/fleet"}}
	var paths []string
	for _, m := range mirrorsOf(own, providers, targets) {
		paths = append(paths, m.folder.path)
	}
	NewWithT(t).Expect(paths).To(Equal([]string{"a", "b"}))
}
