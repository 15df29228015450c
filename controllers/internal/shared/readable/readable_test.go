package readable

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

const (
	absent    = "null"
	validated = "conditions: [{type: Validated, status: 'True'}]"
	replaced  = "conditions: [{type: Validated, status: 'False', reason: ClusterIdentityChanged}]"
	isNew     = "status: {" + validated + "}"
	hasRun    = "status: {lastCommit: abc, " + validated + "}"
	deleted   = "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}\n"
	working   = "status: {conditions: [{type: Ready, status: 'True'}]}"
	failing   = "{type: Ready, status: 'False', reason: ConnectionFailed}"
	hostDown  = "status: {conditions: [" + failing + "]}"
	refused   = "status: {conditions: [" + failing + ", {type: Stalled, status: 'True'}]}"
)

func parse[T any](g Gomega, text string) (object *T) {
	g.Expect(yaml.UnmarshalStrict([]byte(text), &object)).To(Succeed())
	return object
}

func TestCheck(t *testing.T) {
	for name, test := range map[string]struct{ target, provider, cluster, want string }{
		"it has run":              {},
		"it is new":               {target: isNew},
		"it has no status":        {target: "spec: {}", want: "not checked it yet"},
		"it is suspended":         {target: "spec: {suspend: true}\n" + hasRun},
		"it never ran":            {target: "spec: {suspend: true}\n" + isNew, want: "before it ever ran"},
		"it is being deleted":     {target: deleted + hasRun, want: "deleted"},
		"the host is down":        {provider: hostDown},
		"it never got through":    {target: isNew, provider: hostDown, want: "has not reached"},
		"the login was revoked":   {provider: refused, want: "ConnectionFailed"},
		"no provider":             {provider: absent, want: "GitProvider does not exist"},
		"no cluster":              {cluster: absent, want: "ClusterProvider does not exist"},
		"no longer admitted":      {cluster: "spec: {allowedNamespaces: {names: [other]}}", want: "does not admit"},
		"its cluster was rebuilt": {target: "status: {lastCommit: abc, clusterID: old, " + replaced + "}"},
		"the folder is another cluster's": {
			target: "status: {lastCommit: abc, " + replaced + "}", want: "ClusterIdentityChanged",
		},
		"its cluster was rebuilt before it read the folder": {
			target: "status: {clusterID: old, " + replaced + "}", want: "ClusterIdentityChanged",
		},
		"it lost its folder": {
			target: "status: {conditions: [{type: Validated, status: 'False', reason: TargetConflict}]}",
			want:   "TargetConflict",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			err := Check(
				parse[api.GitTarget](g, cmp.Or(test.target, hasRun)),
				parse[api.GitProvider](g, cmp.Or(test.provider, working)),
				parse[api.ClusterProvider](g, cmp.Or(test.cluster, "spec: {allowedNamespaces: {selector: {}}}")),
				labels.Set{},
			)
			if test.want == "" {
				g.Expect(err).NotTo(HaveOccurred())
			} else {
				g.Expect(err).To(MatchError(ContainSubstring(test.want)))
			}
		})
	}
}
