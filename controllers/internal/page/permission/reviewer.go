package permission

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
)

const (
	// answerLasts is how long a yes counts. A live stream asks every 10 s, so a revoked right ends within 30 s.
	answerLasts = 20 * time.Second
	// Kubernetes cannot list the names that a user may get, so a user may need a no for each of a thousand targets.
	// A no that is old shows too little and never too much. So those are renewed at a limited rate, the oldest first.
	renewalsPerSecond = 5
	renewalBurst      = 50
	parallelReviews   = 16
	maxUsers          = 500
	forgetUserAfter   = 12 * time.Hour
)

// Ask asks Kubernetes one question about a user.
type Ask func(context.Context, authenticationv1.UserInfo, Question) (allowed bool, _ error)

// Reviewer finds the rights of users, with as few questions as it can. It is safe for concurrent use.
type Reviewer struct {
	ask Ask
	now func() time.Time

	mu    sync.Mutex
	users *utilcache.LRUExpireCache
}

// NewReviewer returns a Reviewer that knows no answer yet.
func NewReviewer(ask Ask) *Reviewer {
	return &Reviewer{ask: ask, now: time.Now, users: utilcache.NewLRUExpireCache(maxUsers)}
}

// userAnswers is what is known about one user.
type userAnswers struct {
	// turn lets one of the user's requests ask, so that the others find its answers.
	turn     *semaphore.Weighted
	known    [scopes]map[Question]answer
	renewals [scopes]*rate.Limiter
}

type answer struct {
	allowed bool
	asked   time.Time
}

// Rights returns what a user may see. If any question fails, it returns that error and no rights.
func (r *Reviewer) Rights(ctx context.Context, user authenticationv1.UserInfo, inventory Inventory) (Rights, error) {
	answers, err := r.review(ctx, user, func(width scope, answers Answers) []Question {
		return questionsOf(width, inventory, answers)
	})
	if err != nil {
		return Rights{}, err
	}
	return Decide(inventory, answers), nil
}

// review answers the questions of each scope, the widest first. The function open returns those that the answers so far
// leave open.
func (r *Reviewer) review(
	ctx context.Context, user authenticationv1.UserInfo, open func(scope, Answers) []Question,
) (Answers, error) {
	stored, err := r.answersOf(user)
	if err != nil {
		return nil, err
	}
	if err := stored.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer stored.turn.Release(1)

	answers := Answers{}
	for width := range scopes {
		questions := open(width, answers)
		known, now := stored.known[width], r.now()
		due := dueQuestions(questions, known, now, func() bool { return stored.renewals[width].AllowN(now, 1) })
		if err := r.askAll(ctx, user, due, known); err != nil {
			return nil, err
		}
		for _, question := range questions {
			if known[question].allowed {
				answers[question] = true
			}
		}
	}
	return answers, nil
}

// answersOf tells users apart by all that an authorizer may look at, so a user with other groups is another user.
func (r *Reviewer) answersOf(user authenticationv1.UserInfo) (*userAnswers, error) {
	identity, err := json.Marshal(user)
	if err != nil {
		return nil, err
	}
	key := sha256.Sum256(identity)
	r.mu.Lock()
	defer r.mu.Unlock()
	found, _ := r.users.Get(key)
	if stored, isKnown := found.(*userAnswers); isKnown {
		return stored, nil
	}
	stored := &userAnswers{turn: semaphore.NewWeighted(1)}
	for width := range scopes {
		stored.known[width] = map[Question]answer{}
		stored.renewals[width] = rate.NewLimiter(renewalsPerSecond, renewalBurst)
	}
	r.users.Add(key, stored, forgetUserAfter)
	return stored, nil
}

// askAll keeps the answers that it got before an error, so that the next attempt has fewer to ask.
func (r *Reviewer) askAll(
	ctx context.Context, user authenticationv1.UserInfo, questions []Question, known map[Question]answer,
) error {
	var mu sync.Mutex
	asking, ctx := errgroup.WithContext(ctx)
	asking.SetLimit(parallelReviews)
	for _, question := range questions {
		asking.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			asked := r.now()
			allowed, err := r.ask(ctx, user, question)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			known[question] = answer{allowed: allowed, asked: asked}
			return nil
		})
	}
	return asking.Wait()
}
