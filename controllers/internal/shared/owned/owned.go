// Package owned writes the ConfigMaps in which the hub keeps its own state, and deletes the objects that a reconciler
// has made for their owner.
package owned

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Delete deletes only the version that was seen, since a newer one may have another owner or none.
func Delete(ctx context.Context, writer client.Writer, child client.Object) error {
	err := writer.Delete(ctx, child, client.Preconditions{ResourceVersion: new(child.GetResourceVersion())})
	if apierrors.IsConflict(err) {
		// The newer version is on its way to the cache, and causes another reconcile.
		return nil
	}
	return client.IgnoreNotFound(err)
}
