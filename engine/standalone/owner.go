package standalone

import (
	"errors"
	"fmt"

	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/internal/provenance"
	"github.com/backflow-hub/backflow/engine/watch"
)

// adopts reports whether the options say that the folder is the cluster's. If they do not, the writer asks the
// branch's history. A wrong context or a rebuilt cluster must not overwrite the folder.
func (r *run) adopts(clusterID string, occupied bool) (bool, error) {
	switch {
	case r.Adopt:
		return true, nil
	case !isIdentity(r.Owner) || !isIdentity(clusterID):
		return false, nil
	case r.Owner != clusterID && occupied:
		return false, withRemedy(&provenance.ForeignError{Path: r.Path, ClusterID: r.Owner})
	}
	return r.Owner == clusterID, nil
}

func isIdentity(id string) bool { return id != "" && id != watch.NoSystemNamespace }

// foreign returns an error if the writer has found that the folder is another cluster's.
func foreign(status commit.Status) error {
	if errors.Is(status.Refusal, commit.ErrForeign) {
		return withRemedy(status.Refusal)
	}
	return nil
}

func withRemedy(err error) error {
	return fmt.Errorf("%w; check --context, choose another --path, or pass --adopt to overwrite it", err)
}
