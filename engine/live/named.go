package live

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/objects"
)

// readByName returns the live objects of some documents of one type.
func (c *Cluster) readByName(ctx context.Context, t *catalog.Type, documents []*objects.Object) listing {
	found := listing{errs: map[string]error{}}
	for _, o := range documents {
		if found.errs[o.ID.Namespace] != nil {
			continue
		}
		item, err := c.Resource(t, o.ID.Namespace).Get(ctx, o.ID.Name, metav1.GetOptions{})
		switch {
		case err == nil:
			found.items = append(found.items, item)
		case !apierrors.IsNotFound(err):
			found.errs[o.ID.Namespace] = err
		}
	}
	return found
}
