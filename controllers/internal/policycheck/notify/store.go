package notify

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/controllers/internal/shared/owned"
	"github.com/backflow-hub/backflow/providers/lease"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=list;watch
// +kubebuilder:rbac:groups="",namespace=backflow-system,resources=configmaps,verbs=delete

const (
	// These labels say which PolicyCheck a ConfigMap is for. An owner would have to be in the ConfigMap's namespace.
	uidLabel       = "backflow.dev/policycheck-uid"
	namespaceLabel = "backflow.dev/policycheck-namespace"

	requestTimeout = 30 * time.Second
)

// Store keeps the pages of all PolicyChecks in ConfigMaps. It is safe for concurrent use.
type Store struct {
	Client client.Client
	// APIReader bypasses the cache, which lacks the data of ConfigMaps.
	APIReader    client.Reader
	Coordinator  *lease.Coordinator
	HubNamespace string

	encoder owned.Encoder
}

// checkRef names a PolicyCheck.
type checkRef struct {
	types.NamespacedName
	uid types.UID
}

// load leaves out a damaged page, whose open findings are then sent again.
func (s *Store) load(ctx context.Context, check checkRef) (stored []storedPage, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var list corev1.ConfigMapList
	labels := client.MatchingLabels{uidLabel: string(check.uid)}
	if err := s.APIReader.List(ctx, &list, client.InNamespace(s.HubNamespace), labels); err != nil {
		return nil, err
	}
	for _, configMap := range list.Items {
		loaded, err := owned.Decode[storedPage](configMap.BinaryData[owned.DataKey])
		if err != nil || loaded.Number < 0 || loaded.Number > maxEntries {
			log.FromContext(ctx).Error(err, "the record of what a PolicyCheck's sinks know is damaged, "+
				"so its findings are sent again", "configMap", configMap.Name)
			continue
		}
		stored = append(stored, loaded)
	}
	return stored, nil
}

// save writes a page, or deletes its ConfigMap if it is empty.
func (s *Store) save(ctx context.Context, check checkRef, page storedPage) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if !s.Coordinator.Leads() {
		return lease.ErrFenced
	}
	name := fmt.Sprintf("backflow-findings-%s-%d", check.uid, page.Number)
	if len(page.Records) == 0 {
		empty := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.HubNamespace, Name: name}}
		return client.IgnoreNotFound(s.Client.Delete(ctx, empty))
	}
	page.sort()
	data, err := s.encoder.Encode(page)
	if err != nil {
		return err
	}
	configMap := owned.ConfigMap{
		Namespace: s.HubNamespace, Name: name, Purpose: "findings",
		Labels: map[string]string{uidLabel: string(check.uid), namespaceLabel: check.Namespace},
	}
	return configMap.Apply(ctx, s.Client, data)
}
