package signin

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	utilcache "k8s.io/apimachinery/pkg/util/cache"

	"github.com/backflow-hub/backflow/internal/web/reader"
)

const (
	// reviewLasts leaves room, within a minute, for the API server's own cache and for a live stream's interval.
	reviewLasts   = 20 * time.Second
	reviewTimeout = 10 * time.Second
	// A token that was accepted is remembered for longer, so that a flood of wrong ones does not lock its user out.
	rememberAccepted = time.Hour
	maxRemembered    = 4096
	// Strangers must not be able to flood the API server through the hub.
	newTokensPerSecond = 20
	newTokenBurst      = 100
	maxTokenBytes      = 16 << 10
)

var errWrongToken = fmt.Errorf("%w: Kubernetes does not accept the token, which may have expired", reader.ErrSignedOut)

// tokenReviews asks the API server about tokens, and remembers its answers by their hashes.
type tokenReviews struct {
	review    func(context.Context, string) (authenticationv1.TokenReviewStatus, error)
	log       logr.Logger
	accepted  *utilcache.LRUExpireCache
	newTokens *rate.Limiter
	running   singleflight.Group
}

type acceptedToken struct {
	user  User
	asked time.Time
}

func newTokenReviews(
	review func(context.Context, string) (authenticationv1.TokenReviewStatus, error), log logr.Logger,
) *tokenReviews {
	return &tokenReviews{
		review:    review,
		log:       log,
		accepted:  utilcache.NewLRUExpireCache(maxRemembered),
		newTokens: rate.NewLimiter(newTokensPerSecond, newTokenBurst),
	}
}

func (t *tokenReviews) identify(ctx context.Context, token string, now time.Time) (User, error) {
	if token == "" || len(token) > maxTokenBytes {
		return User{}, errWrongToken
	}
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(token)))
	stored, isKnown := t.accepted.Get(hash)
	if last, _ := stored.(acceptedToken); isKnown && now.Sub(last.asked) < reviewLasts {
		return last.user, nil
	}
	answer, err, _ := t.running.Do(hash, func() (any, error) {
		if !isKnown && !t.newTokens.AllowN(now, 1) {
			return nil, fmt.Errorf("%w: the hub is being sent too many new tokens", reader.ErrUnavailable)
		}
		return t.ask(ctx, token, hash, now)
	})
	user, _ := answer.(User)
	return user, err
}

func (t *tokenReviews) ask(ctx context.Context, token, hash string, now time.Time) (User, error) {
	// Other requests may be waiting for this answer.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reviewTimeout)
	defer cancel()
	status, err := t.review(ctx, token)
	if err != nil {
		// A webhook's refusal of the review could quote it.
		t.log.Error(nil, "cannot review a token", "cause", strings.ReplaceAll(err.Error(), token, "TOKEN"))
		return User{}, fmt.Errorf("%w: the hub cannot ask Kubernetes about your token", reader.ErrUnavailable)
	}
	if !status.Authenticated || status.User.Username == "" {
		t.accepted.Remove(hash)
		return User{}, errWrongToken
	}
	t.accepted.Add(hash, acceptedToken{user: status.User, asked: now}, rememberAccepted)
	return status.User, nil
}
