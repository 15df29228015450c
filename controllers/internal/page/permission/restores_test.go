package permission

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
)

func TestWhichFleetRestoresAUserSees(t *testing.T) {
	both := []string{"east", "west"}
	for name, test := range map[string]struct {
		existing  []string
		allowed   Question
		want      []string
		questions int
	}{
		"list":            {both, aboutRestores("list", ""), both, 2},
		"get":             {both, aboutRestores("get", ""), both, 2},
		"get by name":     {both, aboutRestores("get", "west"), []string{"west"}, 4},
		"another verb":    {both, aboutRestores("update", ""), nil, 4},
		"every GitTarget": {both, aboutTargets("get", "", ""), nil, 4},
		"there is none":   {nil, aboutRestores("list", ""), nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var asked atomic.Int64
			reviewer := NewReviewer(func(_ context.Context, _ authenticationv1.UserInfo, q Question) (bool, error) {
				asked.Add(1)
				return q == test.allowed, nil
			})
			for range 2 {
				visible, err := reviewer.VisibleRestores(t.Context(), authenticationv1.UserInfo{}, test.existing)
				g.Expect(visible, err).To(ConsistOf(test.want))
			}
			g.Expect(asked.Load()).To(BeEquivalentTo(test.questions))
		})
	}
}

func TestNoFleetRestoreIsSeenIfKubernetesDoesNotAnswer(t *testing.T) {
	g := NewWithT(t)
	down := errors.New("connection refused")
	reviewer := NewReviewer(func(context.Context, authenticationv1.UserInfo, Question) (bool, error) {
		return true, down
	})
	visible, err := reviewer.VisibleRestores(t.Context(), authenticationv1.UserInfo{}, []string{"east"})
	g.Expect(err).To(MatchError(down))
	g.Expect(visible).To(BeEmpty())
}
