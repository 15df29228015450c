package catalog

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	apidiscovery "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// discover reads an aggregated discovery document that has widgets in the given
// versions. A real API server cannot be made to mark just one of them stale.
func discover(t *testing.T, pool *Pool, last *Registry, versions []string, stale ...string) *Registry {
	t.Helper()
	resource := func(name string, verbs ...string) apidiscovery.APIResourceDiscovery {
		kind := &metav1.GroupVersionKind{Kind: "Thing"}
		return apidiscovery.APIResourceDiscovery{Resource: name, ResponseKind: kind, Scope: apidiscovery.ScopeNamespace, Verbs: verbs,
			Subresources: []apidiscovery.APISubresourceDiscovery{{Subresource: "status", ResponseKind: kind, Verbs: verbs}}}
	}
	core := apidiscovery.APIGroupDiscovery{Versions: []apidiscovery.APIVersionDiscovery{
		{Version: "v1", Resources: []apidiscovery.APIResourceDiscovery{resource("configmaps", "list", "watch"), resource("reports", "list")}}}}
	group := apidiscovery.APIGroupDiscovery{ObjectMeta: metav1.ObjectMeta{Name: "a.io"}}
	for _, version := range versions {
		v := apidiscovery.APIVersionDiscovery{Version: version, Resources: []apidiscovery.APIResourceDiscovery{resource("widgets", "list", "watch")}}
		if slices.Contains(stale, version) {
			v.Freshness = apidiscovery.DiscoveryFreshnessStale
		}
		group.Versions = append(group.Versions, v)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", discovery.AcceptV2)
		item := map[string]apidiscovery.APIGroupDiscovery{"/api": core, "/apis": group}[r.URL.Path]
		_ = json.NewEncoder(w).Encode(apidiscovery.APIGroupDiscoveryList{Items: []apidiscovery.APIGroupDiscovery{item}})
	}))
	defer server.Close()
	r, err := pool.Discover(discovery.NewDiscoveryClientForConfigOrDie(&rest.Config{Host: server.URL}), last)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func assertServes(t *testing.T, r *Registry, want string) {
	t.Helper()
	if matches, _ := r.Resolve(query("*", "", "*")); describe(matches) != want {
		t.Errorf("got %q, want %q", describe(matches), want)
	}
}

func TestADiscoveryGapChangesNothing(t *testing.T) {
	var pool Pool
	versions := []string{"v2", "v1", "v3alpha1"}
	healthy := discover(t, &pool, nil, versions)
	const all = "v1/configmaps* a.io/v2/widgets* a.io/v1/widgets* a.io/v3alpha1/widgets*"
	assertServes(t, healthy, all)
	for _, stale := range [][]string{{"v2"}, {"v1"}, {"v3alpha1"}, versions} {
		assertServes(t, discover(t, &pool, healthy, versions, stale...), all)
	}
	// Neither a removal nor a group that never answered is a gap.
	assertServes(t, discover(t, &pool, healthy, []string{"v1"}), "v1/configmaps* a.io/v1/widgets*")
	assertServes(t, discover(t, &pool, nil, versions, versions...), "v1/configmaps*")
}
