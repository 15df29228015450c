package permission

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/types"
)

// largeFleet has 1,000 targets in one namespace, and a clock that the test moves.
type largeFleet struct {
	*WithT
	reviewer  *Reviewer
	inventory Inventory
	rules     rules
	failure   error
	asked     atomic.Int64
	now       time.Time
}

func newLargeFleet(t *testing.T, allowed ...string) *largeFleet {
	f := &largeFleet{WithT: NewWithT(t), rules: allowed, now: time.Now()}
	for i := range 1000 {
		f.inventory.Targets = append(f.inventory.Targets, types.NamespacedName{Namespace: "fleet", Name: fmt.Sprint(i)})
	}
	f.reviewer = NewReviewer(func(ctx context.Context, user authenticationv1.UserInfo, q Question) (bool, error) {
		f.asked.Add(1)
		allowed, _ := f.rules.ask(ctx, user, q)
		return allowed && len(user.Groups) == 0, f.failure
	})
	f.reviewer.now = func() time.Time { return f.now }
	return f
}

// after moves the clock, and returns how many targets the user then sees, and how many questions that took.
func (f *largeFleet) after(wait time.Duration) (seen, asked int) {
	f.now = f.now.Add(wait)
	rights, err := f.reviewer.Rights(context.Background(), authenticationv1.UserInfo{}, f.inventory)
	f.Expect(err).NotTo(HaveOccurred())
	return rights.Targets.Len(), int(f.asked.Swap(0))
}

func (f *largeFleet) expectAfter(wait time.Duration, wantSeen, wantAsked int) {
	seen, asked := f.after(wait)
	f.ExpectWithOffset(1, []int{seen, asked}).To(Equal([]int{wantSeen, wantAsked}))
}

func TestAWideRightTakesFewQuestions(t *testing.T) {
	newLargeFleet(t, "get * *").expectAfter(0, 1000, 5)
	newLargeFleet(t, "get fleet *").expectAfter(0, 1000, 6)
}

func TestDenialsAreRenewedSlowlyAndRightsAlways(t *testing.T) {
	f := newLargeFleet(t, "get fleet 999")
	f.expectAfter(0, 1, 1006)
	f.expectAfter(answerLasts-time.Second, 1, 0)
	f.expectAfter(time.Second, 1, 6+1+renewalBurst)
	f.expectAfter(0, 1, 0)

	f.rules = nil
	f.expectAfter(answerLasts, 0, 6+1+renewalBurst)

	f.rules = rules{"get fleet 500"}
	seen := 0
	for range 1000 / renewalBurst {
		seen, _ = f.after(renewalBurst / renewalsPerSecond * time.Second)
	}
	f.Expect(seen).To(Equal(1), "each denial has had its turn")
}

func TestARightThatWasNotNeededMeanwhileIsAskedAgain(t *testing.T) {
	f := newLargeFleet(t, "get fleet *")
	f.after(0)
	f.rules = rules{"get * *"}
	f.expectAfter(answerLasts, 1000, 5)
	f.rules = nil
	f.expectAfter(answerLasts, 0, 1006)
}

func TestAFailedQuestionGivesNoRights(t *testing.T) {
	f := newLargeFleet(t, "get * *")
	f.after(0)
	f.failure, f.now = errors.New("the API server is down"), f.now.Add(answerLasts)
	for range 2 {
		rights, err := f.reviewer.Rights(t.Context(), authenticationv1.UserInfo{}, f.inventory)
		f.Expect(err).To(MatchError(f.failure))
		f.Expect(rights).To(BeZero())
	}
}

func TestRequestsShareAnswersOnlyIfAllOfTheUserIsTheSame(t *testing.T) {
	f := newLargeFleet(t, "get * *")
	var requests sync.WaitGroup
	for range 8 {
		requests.Go(func() { _, _ = f.reviewer.Rights(t.Context(), authenticationv1.UserInfo{}, f.inventory) })
	}
	requests.Wait()
	f.expectAfter(0, 1000, 5)
	f.Expect(f.reviewer.Rights(t.Context(), authenticationv1.UserInfo{Groups: []string{"other"}}, f.inventory)).
		To(HaveField("Targets", BeEmpty()))
}
