package standalone

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/watch"
)

// linger keeps a namespace watched after it is gone, until the deletes of its objects have arrived too.
const linger = 10 * time.Minute

// checkNamespaces catches a misspelt name, which would otherwise pass for an empty namespace.
func (r *run) checkNamespaces(ctx context.Context, config *rest.Config, h *http.Client, mirrored []string) error {
	client, err := metadata.NewForConfigAndClient(config, h)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, name := range r.Namespaces {
		_, err := client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}).Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) && !slices.Contains(mirrored, name) {
			return fmt.Errorf("the cluster has no namespace %q", name)
		}
	}
	return nil
}

// awaitNamespaces returns once the rules cover every namespace that there is.
func (r *run) awaitNamespaces(ctx context.Context) error {
	var failing patience
	return r.await(ctx, func() (bool, error) {
		_, err := r.mirror.Namespaces()
		switch {
		case err == nil || !r.spec.NamespaceLabels:
			return true, r.updateRules(ctx)
		case apierrors.IsForbidden(err):
			return false, fmt.Errorf("name the namespaces to mirror with -n: %w", err)
		case failing.spent(!errors.Is(err, watch.ErrNotListed)):
			return false, fmt.Errorf("cannot list the namespaces: %w", err)
		}
		return false, nil
	})
}

// updateRules follows the namespaces. Each owns its rules, so that the status of
// one that is forbidden does not hide another that is still being listed.
func (r *run) updateRules(ctx context.Context) error {
	namespaces, before := r.Namespaces, len(r.seen)
	if r.spec.NamespaceLabels {
		existing, _ := r.mirror.Namespaces()
		for name := range existing {
			r.seen[name] = time.Now()
		}
		added := len(r.seen) > before
		maps.DeleteFunc(r.seen, func(_ string, at time.Time) bool { return time.Since(at) > linger })
		if !added && len(r.seen) == before && r.spec.Rules != nil {
			return nil
		}
		namespaces = slices.Sorted(maps.Keys(r.seen))
	} else if r.spec.Rules != nil {
		return nil
	}
	r.spec.Rules = nil
	for _, query := range r.selection.queries {
		rule := watch.Rule{Query: query, Selector: r.Selector, Operations: watch.AnyOp}
		if !query.Namespaced {
			r.spec.Rules = append(r.spec.Rules, rule)
			continue
		}
		for _, name := range namespaces {
			rule.Owner, rule.Namespaces = name, []string{name}
			r.spec.Rules = append(r.spec.Rules, rule)
		}
	}
	return r.apply(ctx)
}
