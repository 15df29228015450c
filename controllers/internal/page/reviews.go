package page

import (
	"context"
	"net/http"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/controllers/internal/page/permission"
)

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// The limit on all users' reviews of each kind. The burst lets a new user of a large fleet in at once.
const (
	reviewsPerSecond = 200
	reviewBurst      = 3000
)

// reviews asks the hub's cluster who users are, and what they may do.
type reviews struct {
	hub     kubernetes.Interface
	metrics *metrics
}

func newReviews(config *rest.Config, httpClient *http.Client, counts *metrics) (reviews, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Burst = reviewsPerSecond, reviewBurst
	hub, err := kubernetes.NewForConfigAndClient(config, httpClient)
	return reviews{hub: hub, metrics: counts}, err
}

func (r reviews) token(ctx context.Context, token string) (authenticationv1.TokenReviewStatus, error) {
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	review, err := r.hub.AuthenticationV1().TokenReviews().Create(ctx, review, metav1.CreateOptions{})
	r.metrics.countReview("token", err == nil && review.Status.Authenticated, err)
	if err != nil {
		return authenticationv1.TokenReviewStatus{}, err
	}
	return review.Status, nil
}

// access implements permission.Ask.
func (r reviews) access(
	ctx context.Context, user authenticationv1.UserInfo, question permission.Question,
) (bool, error) {
	extra := map[string]authorizationv1.ExtraValue{}
	for key, values := range user.Extra {
		extra[key] = authorizationv1.ExtraValue(values)
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: extra,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: question.Verb, Group: question.Group, Version: "*", Resource: question.Resource,
			Namespace: question.Namespace, Name: question.Name,
		},
	}}
	review, err := r.hub.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
	// A no may come with an evaluation error, as for a binding to a role that is gone. It is a no for kubectl too.
	allowed := err == nil && review.Status.Allowed
	r.metrics.countReview("access", allowed, err)
	return allowed, err
}
