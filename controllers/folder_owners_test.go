package controllers

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// contender describes a GitTarget and its GitProvider. By default, its credentials work and it has not written.
type contender struct {
	path, url                                  string
	wrote, suspended, resumed, broken, untried bool
	// sameSecond makes it as old as the first.
	sameSecond bool
}

// settleContenders names the contenders a, b and so on from the oldest, and says what became of each.
func settleContenders(contenders []contender) (results []string) {
	var claims []*folderClaim
	for i, c := range contenders {
		target, provider := &api.GitTarget{}, &api.GitProvider{}
		target.Name = string(rune('a' + i))
		target.UID = types.UID(target.Name)
		target.CreationTimestamp = metav1.NewTime(time.Unix(int64(i), 0))
		if c.sameSecond {
			target.CreationTimestamp = metav1.NewTime(time.Unix(0, 0))
		}
		target.Spec.Path, target.Spec.Suspend = c.path, c.suspended
		if c.resumed {
			target.Status.Conditions = []metav1.Condition{{Type: api.StreamsRunningCondition, Reason: "Suspended"}}
		}
		if c.wrote {
			target.Status.LastCommit = "0123abc"
			target.Status.Conditions = []metav1.Condition{{Type: api.ValidatedCondition, Status: metav1.ConditionTrue}}
		}
		provider.Spec.URL = cmp.Or(c.url, "https://example.com/fleet.git")
		ready := metav1.Condition{Type: meta.ReadyCondition, Status: metav1.ConditionTrue}
		if c.broken {
			ready.Status, ready.Reason = metav1.ConditionFalse, api.ConnectionFailedReason
		}
		if !c.untried {
			provider.Status.Conditions = []metav1.Condition{ready}
		}
		claims = append(claims, newFolderClaim(target, provider))
	}
	shuffled := slices.Clone(claims)
	slices.Reverse(shuffled)
	outcomes := settleClaims(shuffled)
	for _, claim := range claims {
		switch outcome := outcomes[claim.target]; {
		case outcome.lostTo != nil:
			results = append(results, "loses to "+outcome.lostTo.target.Name)
		case outcome.waitsFor != nil:
			results = append(results, "waits for "+outcome.waitsFor.target.Name)
		case claim.strength == firmClaim:
			results = append(results, "owns")
		default:
			results = append(results, "idle")
		}
	}
	return results
}

func TestWhoOwnsAFolder(t *testing.T) {
	for name, c := range map[string]struct {
		contenders []contender
		want       []string
	}{
		"the same path": {[]contender{{path: "x"}, {path: "x/"}}, []string{"owns", "loses to a"}},
		"inside":        {[]contender{{path: "x"}, {path: "x/y"}}, []string{"owns", "loses to a"}},
		"around":        {[]contender{{path: "x/y"}, {path: "."}}, []string{"owns", "loses to a"}},
		"beside":        {[]contender{{path: "x"}, {path: "x-too"}}, []string{"owns", "owns"}},
		"a loser holds nothing": {
			[]contender{{path: "x/y"}, {path: "x"}, {path: "x/z"}}, []string{"owns", "loses to a", "owns"},
		},
		"another repository": {
			[]contender{{path: "x"}, {path: "x", url: "https://example.com:8443/fleet.git"}}, []string{"owns", "owns"},
		},
		"the same repository over SSH": {
			[]contender{{path: "x"}, {path: "x", url: "ssh://git@example.com:2222/fleet"}},
			[]string{"owns", "loses to a"},
		},
		"credentials that never worked": {[]contender{{path: "x", broken: true}, {path: "x"}}, []string{"idle", "owns"}},
		"an owner in an outage": {
			[]contender{{path: "x", broken: true, wrote: true}, {path: "x"}}, []string{"owns", "loses to a"},
		},
		"suspended and never wrote": {
			[]contender{{path: ".", suspended: true}, {path: "x", wrote: true}}, []string{"idle", "owns"},
		},
		"resumed and never wrote": {
			[]contender{{path: ".", resumed: true}, {path: "x", wrote: true}}, []string{"loses to b", "owns"},
		},
		"suspended and not tried yet": {
			[]contender{{path: "x", suspended: true, untried: true}, {path: "x"}}, []string{"idle", "owns"},
		},
		"suspended after it wrote": {
			[]contender{{path: "x", suspended: true, wrote: true}, {path: "x"}}, []string{"owns", "loses to a"},
		},
		"credentials not tried yet": {
			[]contender{{path: "x/y", untried: true}, {path: "x"}, {path: "x/z"}},
			[]string{"idle", "waits for a", "waits for b"},
		},
		"a writer does not wait": {
			[]contender{{path: "x", untried: true}, {path: "x", wrote: true}}, []string{"idle", "owns"},
		},
		"a tie goes to the writer": {
			[]contender{{path: "x"}, {path: "x", wrote: true, sameSecond: true}}, []string{"loses to b", "owns"},
		},
		"and then to the lower uid": {
			[]contender{{path: "x"}, {path: "x", sameSecond: true}}, []string{"owns", "loses to a"},
		},
	} {
		NewWithT(t).Expect(settleContenders(c.contenders)).To(Equal(c.want), name)
	}
}

func TestManyTargetsOnOnePathHaveOneOwner(t *testing.T) {
	contenders := slices.Repeat([]contender{{path: "x"}}, 1000)
	g, results := NewWithT(t), settleContenders(contenders)
	g.Expect(results[0]).To(Equal("owns"))
	g.Expect(results[1:]).To(HaveEach("loses to a"))
}
