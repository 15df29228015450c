package watch

import (
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestWhichStreamsAnInformerWants(t *testing.T) {
	conn, earlierConn := &connection{}, &connection{}
	few, many, one := []string{"a", "b", "c"}, []string{"a", "b", "c", "d"}, []string{clusterWide}
	for name, c := range map[string]struct {
		namespaces     []string
		hasClusterWide bool
		deniedTo       *connection
		want           []string
	}{
		"a few namespaces":                 {few, false, nil, few},
		"many namespaces":                  {many, false, nil, one},
		"a few that are left of many":      {few, true, nil, one},
		"none that are left":               {nil, true, nil, nil},
		"the whole cluster is forbidden":   {many, true, conn, many},
		"it was, to an earlier connection": {many, false, earlierConn, one},
	} {
		t.Run(name, func(t *testing.T) {
			inf := newInformer(configMapType())
			inf.clusterWideDeniedTo = c.deniedTo
			for _, namespace := range c.namespaces {
				inf.caches[namespace] = &namespaceCache{}
			}
			if c.hasClusterWide {
				inf.streams[clusterWide] = &stream{}
			}
			NewWithT(t).Expect(slices.Sorted(maps.Keys(inf.wantedStreams(conn)))).To(Equal(c.want))
		})
	}
}

func TestOnlyANewFieldManagerMakesCachesStale(t *testing.T) {
	g := NewWithT(t)
	shop := listedCache("5", configMap("a", "5", "hot"))
	inf := informerWith(map[string]*namespaceCache{"shop": shop, "dropped": listedCache("5")})
	hpa, both := []string{"hpa"}, []string{"hpa", "keda"}
	inf.managers, shop.managers = hpa, hpa
	namespaces := map[string]bool{"shop": true, "new": true}

	inf.syncCaches(demand{namespaces: namespaces, managers: map[string][]string{"shop": hpa}})
	g.Expect(inf.caches).To(Equal(map[string]*namespaceCache{"shop": shop, "new": {stale: true, managers: hpa}}))
	g.Expect(shop.stale).To(BeFalse())

	inf.syncCaches(demand{namespaces: namespaces, managers: map[string][]string{"shop": both}})
	g.Expect(inf.caches["shop"]).To(Equal(
		&namespaceCache{objects: shop.objects, resourceVersion: "5", stale: true, managers: both}))
	g.Expect(inf.caches["shop"]).NotTo(BeIdenticalTo(shop), "a list under way would fill it")
}

func TestANewFieldManagerRelistsOnlyTheNamespacesThatWantIt(t *testing.T) {
	inf := informerWith(map[string]*namespaceCache{"shop": listedCache("5"), "bank": listedCache("5")})
	for i, step := range []struct{ shop, bank, relisted []string }{
		{shop: []string{"hpa"}, relisted: []string{"shop"}},
		{shop: []string{"hpa"}, bank: []string{"hpa"}, relisted: []string{"bank"}},
		{},
		// The objects have kept the fields of hpa.
		{shop: []string{"hpa"}},
		// Now they stop doing so.
		{bank: []string{"keda"}, relisted: []string{"bank"}},
		{shop: []string{"hpa"}, bank: []string{"keda"}, relisted: []string{"shop"}},
		{shop: []string{"hpa", "keda"}, bank: []string{"keda"}},
	} {
		inf.syncCaches(demand{
			namespaces: map[string]bool{"shop": true, "bank": true},
			managers:   map[string][]string{"shop": step.shop, "bank": step.bank},
		})
		var relisted []string
		for namespace, cache := range inf.caches {
			if cache.stale {
				relisted, cache.stale = append(relisted, namespace), false
			}
		}
		NewWithT(t).Expect(relisted).To(Equal(step.relisted), "step %d", i)
	}
}

func TestWhichEventsACacheHasSeen(t *testing.T) {
	cache := listedCache("10", configMap("listed", "8", "hot"))
	for name, c := range map[string]struct {
		obj           *manifest.Object
		deleted, want bool
	}{
		"an event from before the list":            {configMap("listed", "8", "hot"), false, true},
		"an event from after it":                   {configMap("listed", "11", "hot"), false, false},
		"an earlier delete of a listed name":       {configMap("listed", "7", "hot"), true, true},
		"an earlier delete of what the list lacks": {configMap("absent", "7", "hot"), true, false},
		"a resourceVersion with no order":          {configMap("listed", "opaque", "hot"), false, false},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(cache.hasSeen(c.obj, c.deleted)).To(Equal(c.want))
		})
	}
}

func TestWhichEventsAListWithoutAResourceVersionHasOvertaken(t *testing.T) {
	at := func(uid, version string) *manifest.Object {
		return &manifest.Object{UID: uid, ResourceVersion: version}
	}
	for name, c := range map[string]struct {
		cached, event *manifest.Object
		deleted, want bool
	}{
		"a new object":                     {nil, at("a", "5"), false, false},
		"an earlier state":                 {at("a", "10"), at("a", "9"), false, true},
		"a later state":                    {at("a", "9"), at("a", "10"), false, false},
		"a version that never changes":     {at("a", "1"), at("a", "1"), false, false},
		"no versions":                      {at("a", ""), at("a", ""), false, false},
		"a delete with an earlier version": {at("a", "10"), at("a", "9"), true, false},
		"the delete of a former namesake":  {at("b", "10"), at("a", "9"), true, true},
	} {
		t.Run(name, func(t *testing.T) {
			cache := &namespaceCache{objects: map[string]*manifest.Object{c.event.Name: c.cached}}
			NewWithT(t).Expect(cache.hasSeen(c.event, c.deleted)).To(Equal(c.want))
		})
	}
}
