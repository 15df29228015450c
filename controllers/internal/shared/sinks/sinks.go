// Package sinks has what the kinds with sinks share: how a sink's Secret is read, what follows a failure, and a
// Notifier that tells sinks when some findings change.
package sinks

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// SecretKeys returns the values of index.Secret for an object's sinks.
func SecretKeys(namespace string, specs []fleetapi.Sink) []string {
	var keys []string
	for _, spec := range specs {
		keys = append(keys, namespace+"/"+spec.SecretRef.Name)
	}
	return keys
}

// ReadConfig reads a sink's Secret.
func ReadConfig(
	ctx context.Context, reader *secrets.Reader, namespace string, spec fleetapi.Sink,
) (sink.Config, error) {
	key := types.NamespacedName{Namespace: namespace, Name: spec.SecretRef.Name}
	secret, err := reader.Get(ctx, secrets.Secret, key)
	if apierrors.IsNotFound(err) {
		return sink.Config{}, fmt.Errorf("the Secret %s does not exist; create it", key.Name)
	}
	if err != nil {
		return sink.Config{}, err
	}
	return sink.Config{
		Type:    spec.Type,
		Address: secret.Text("address"),
		Token:   secret.Text("token"),
		HMACKey: secret.Text("hmacKey"),
	}, nil
}

// Backoff spaces out the deliveries to one sink while they fail.
type Backoff struct {
	// config is what the sink's Secret held when it was last read.
	config sink.Config
	// failures counts the deliveries in a row that failed.
	failures int
}

// SetConfig takes the content of the sink's Secret. If that has changed, someone has probably corrected it, so the
// backoff ends and retryTime is cleared.
func (b *Backoff) SetConfig(config sink.Config, retryTime *metav1.Time) {
	if wasRead := (b.config != sink.Config{}); wasRead && config != b.config {
		b.failures = 0
		*retryTime = metav1.Time{}
	}
	b.config = config
}

// Succeed records a delivery.
func (b *Backoff) Succeed() { b.failures = 0 }

// Fail records a failed delivery, and returns when to try again.
func (b *Backoff) Fail(now time.Time, retryAfter time.Duration) metav1.Time {
	b.failures++
	// The extra second rounds the time up, so that no retry comes earlier than the receiver asked.
	return status.Time(now.Add(max(retryAfter, job.Backoff(b.failures)) + time.Second))
}

// Ready returns the finding of SinksReady, which does not affect Ready. Each failure names its sink.
func Ready(failures []string) status.Finding {
	if len(failures) > 0 {
		return status.False(fleetapi.SinkFailedReason, "%s", strings.Join(failures, ". "))
	}
	return status.True(meta.SucceededReason, "no sink is failing")
}
