package describe

import (
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/helm"
)

// Update is an object before and after a change, for a caller that has decoded both.
type Update struct {
	ID            manifest.ID
	Before, After manifest.Map
	// Sensitive is as in a Change.
	Sensitive bool
}

// Details says what changed and leaves out the object's name, as in "image 1.0 → 1.1, replicas 2 → 3". It takes at most
// the given number of columns. It is empty if the content must not be put into words.
func (u Update) Details(columns int) string {
	details := u.details()
	var words string
	for shown := min(len(details), maxDetails); shown > 0; shown-- {
		words = joinDetails(details[:shown]) + andMore(len(details)-shown)
		if width(words) <= columns {
			break
		}
	}
	return shorten(words, columns)
}

func (u Update) details() []detail {
	switch {
	case helm.IsRelease(u.ID):
		return releaseDetails(u.Before, u.After, true)
	case u.Sensitive || isSecret(u.ID) || seal.IsSealed(u.Before) || seal.IsSealed(u.After):
		return nil
	}
	return detailsBetween(u.ID, u.Before, u.After)
}
