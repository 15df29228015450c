package page

import (
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/internal/web/signin"
)

// readRestores returns the FleetRestores that a user may see. It does not use the cache, whose first read of a kind
// waits for as long as the hub may not list that.
func (s *Server) readRestores(r *http.Request, user signin.User) ([]fleetapi.FleetRestore, error) {
	var restores fleetapi.FleetRestoreList
	switch err := s.apiReader.List(r.Context(), &restores); {
	case apimeta.IsNoMatchError(err), apierrors.IsNotFound(err):
		// Helm does not upgrade CRDs, so the kind may be missing after an upgrade.
		return nil, nil
	case apierrors.IsForbidden(err):
		s.log.Error(err, "the Fleet page has no standbys; upgrade the chart, which gives the hub its role")
		return nil, nil
	case err != nil:
		return nil, err
	}
	names := make([]string, len(restores.Items))
	for i := range restores.Items {
		names[i] = restores.Items[i].Name
	}
	visible, err := s.reviewer.VisibleRestores(r.Context(), user, names)
	if err != nil {
		return nil, s.reviewFailure(r, user, err)
	}
	return slices.DeleteFunc(restores.Items, func(restore fleetapi.FleetRestore) bool {
		return !slices.Contains(visible, restore.Name)
	}), nil
}
