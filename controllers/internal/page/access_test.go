package page

import (
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/controllers/internal/page/permission"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/view"
)

// fetched is a branch whose last fetch ended with err.
type fetched struct {
	followedCopy
	err error
}

func (f fetched) Err() error { return f.err }

// newTestSnapshot has the targets fleet/east and fleet/west, and pay/thief, which lost the folder of the first.
func newTestSnapshot(g Gomega, fetchErr error) *snapshot {
	parse := func(items string, into any) {
		g.Expect(yaml.UnmarshalStrict([]byte("["+items+"]"), into)).To(Succeed())
	}
	target := func(namespace, name, cluster, validated string) string {
		return fmt.Sprintf(`{metadata: {namespace: %s, name: %s},
			spec: {providerRef: {name: git}, branch: main, path: %[3]s/, clusterProviderRef: {name: %[3]s}},
			status: {sensitiveResources: [keys], conditions: [{type: Validated, %s}]}},`,
			namespace, name, cluster, validated)
	}
	const provider = `{metadata: {namespace: %[1]s, name: git, uid: %[1]s}, spec: {url: "https://git/fleet"},
		status: {conditions: [{type: Ready, status: "True"}]}},`
	objects := hubObjects{namespaces: permission.Namespaces{"fleet": nil, "pay": nil}}
	parse(target("pay", "thief", "east", "status: 'False', reason: TargetConflict")+
		target("fleet", "west", "west", "status: 'True'")+target("fleet", "east", "east", "status: 'True'"),
		&objects.targets)
	parse(fmt.Sprintf(provider, "fleet")+fmt.Sprintf(provider, "pay"), &objects.providers)
	parse(`{metadata: {name: east, labels: {env: prod}}, spec: {allowedNamespaces: {selector: {}}}},
		{metadata: {name: west}, spec: {allowedNamespaces: {selector: {}}}}`, &objects.clusters)
	parse("{metadata: {name: prod}, spec: {selector: {matchLabels: {env: prod}}}}", &objects.groups)
	current := newSnapshot(objects, catalog.Names{"vaults", "keys"})
	for i := range current.targets {
		current.targets[i].branch = fetched{err: fetchErr}
	}
	return current
}

func mayGet(namespace, name string) permission.Rights {
	return permission.Rights{Targets: sets.New(types.NamespacedName{Namespace: namespace, Name: name})}
}

func TestWhatRightsShow(t *testing.T) {
	const east = `east all=true [] "fleet/east" "https://git/fleet" []`
	granted := permission.Rights{Granted: map[string][]string{"east": {"pay"}}}
	refused := remote.Refusal("401")
	both, withGroups := mayGet("fleet", "east"), mayGet("fleet", "east")
	both.Granted, withGroups.ClusterGroups = granted.Granted, true
	for name, test := range map[string]struct {
		rights   permission.Rights
		fetchErr error
		want     []any
	}{
		"nothing":            {},
		"a target":           {rights: mayGet("fleet", "east"), want: []any{east}},
		"a grant":            {rights: granted, want: []any{`east all=false [pay] "" "" []`}},
		"a target and grant": {rights: both, want: []any{east}},
		"groups":             {rights: withGroups, want: []any{HaveSuffix("[prod]")}},
		"a lost folder":      {rights: mayGet("pay", "thief"), want: []any{MatchRegexp("pay/thief .*TargetConflict")}},
		"a new branch":       {rights: both, fetchErr: clonecache.ErrNoBranch, want: []any{east}},
		"an outage": {
			rights: both, fetchErr: errors.New("timeout"), want: []any{HavePrefix(east + "The history may be")},
		},
		"a revoked login":        {rights: both, fetchErr: refused, want: []any{ContainSubstring("nothing")}},
		"another's failed login": {rights: granted, fetchErr: refused},
		"unknown labels": {
			rights: permission.Rights{Incomplete: []permission.Grant{{Namespace: "pay", Cluster: "west"}}},
			want:   []any{ContainSubstring("of west that are granted to pay by label")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			access := accessOf(newTestSnapshot(g, test.fetchErr), test.rights, reportsOfEastAndWest)
			shown := access.Notices
			for _, s := range access.Sources {
				shown = append(shown, fmt.Sprintf("%s all=%t %v %q %q %v%s",
					s.Folder.Path, s.All, s.Namespaces, s.Target, s.Repository.URL, s.Groups, s.Problem))
			}
			g.Expect(shown).To(ConsistOf(test.want...))
		})
	}
}

func reportsOfEastAndWest(target types.NamespacedName) []report.Report {
	return []report.Report{{Cluster: "east", PolicyCheck: target.String()}, {Cluster: "west"}}
}

func TestATargetShowsOnlyTheReportsOfItsOwnCluster(t *testing.T) {
	g := NewWithT(t)
	access := accessOf(newTestSnapshot(g, nil), mayGet("fleet", "east"), reportsOfEastAndWest)
	g.Expect(access.Sources).To(HaveExactElements(
		HaveField("Reports", []report.Report{{Cluster: "east", PolicyCheck: "fleet/east"}})))
}

func TestProvidersShareNoFolderAndEverySensitiveTypeIsMasked(t *testing.T) {
	g := NewWithT(t)
	var sources []view.Source
	for _, target := range newTestSnapshot(g, nil).targets {
		sources = append(sources, target.source)
	}
	g.Expect(sources).To(HaveEach(HaveField("Sensitive", catalog.Names{"keys", "vaults"})))
	g.Expect(sources[2].Folder.Path).To(Equal(sources[0].Folder.Path))
	g.Expect(sources[2].Folder).NotTo(Equal(sources[0].Folder))
}

func TestATargetThatShowsNothingTellsNothingOfItsCluster(t *testing.T) {
	g := NewWithT(t)
	current := newTestSnapshot(g, nil)
	g.Expect(visibleClusters(current, mayGet("pay", "thief"))).To(BeEmpty())
	g.Expect(visibleClusters(current, mayGet("fleet", "west"))).To(Equal(sets.New("west")))
}
