package page

import (
	"context"
	"crypto/rand"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/web/signin"
)

const sessionKeyEntry = "cookie.key"

// sessionKey returns the key that all replicas seal cookies with, and makes it if there is none. So deleting its
// Secret ends every session.
func (s *Server) sessionKey(ctx context.Context) ([]byte, error) {
	name := types.NamespacedName{Namespace: s.HubNamespace, Name: manifest.SessionKeySecret}
	hasKey := func(data secrets.Data) bool { return len(data.Values[sessionKeyEntry]) == signin.KeySize }
	addKey := func(secret *corev1.Secret) error {
		secret.Data[sessionKeyEntry] = make([]byte, signin.KeySize)
		_, err := rand.Read(secret.Data[sessionKeyEntry])
		return err
	}
	lostRace := func(err error) bool { return apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) }

	var data secrets.Data
	err := retry.OnError(retry.DefaultRetry, lostRace, func() (err error) {
		data, err = s.Secrets.Ensure(ctx, name, hasKey, addKey)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("keeping the key of the sessions in the Secret %s: %w", name, err)
	}
	return data.Values[sessionKeyEntry], nil
}
