package source

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// maxRoundQuestions keeps a round short, so that a new question does not wait behind many old ones.
const maxRoundQuestions = 50

// Round is some requests to a cluster, and their answers. It shares nothing with its Source, so it can run in the
// background.
type Round struct {
	cluster         string
	ids             []manifest.ID
	listsNamespaces bool

	// outlines has an entry for each object that the cluster answered about, which is nil if it lacks the object.
	outlines   map[manifest.ID]manifest.Map
	namespaces map[string]manifest.Labels
}

// Run makes the requests, and returns the last error. What has no answer is undecided.
func (r *Round) Run(ctx context.Context, connect Connector) (last error) {
	connectCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	cluster, err := connect(connectCtx, r.cluster)
	if err != nil {
		return err
	}
	if r.listsNamespaces {
		if r.namespaces, err = listNamespaces(ctx, cluster); err != nil {
			last = fmt.Errorf("listing its Namespaces: %w", err)
		}
	}
	r.outlines = map[manifest.ID]manifest.Map{}
	for _, id := range r.ids {
		outline, err := askFor(ctx, cluster, id)
		if err == nil {
			r.outlines[id] = outline
			continue
		}
		last = fmt.Errorf("looking for the %s: %w", id, err)
		// A cluster that is down or busy gets no further request.
		if !apierrors.IsForbidden(err) {
			break
		}
	}
	return last
}
