package page

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/page/permission"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/owned"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/providers/lease"
)

// +kubebuilder:rbac:groups="",namespace=backflow-system,resources=configmaps,verbs=create;patch;delete

const (
	// labelsInterval leaves time, within a minute, for a live stream to notice a namespace that has left a grant.
	labelsInterval   = 15 * time.Second
	labelsTimeout    = 10 * time.Second
	awaitConnection  = 2 * time.Second
	labelsEntry      = "namespaces.json"
	parallelClusters = 16
)

// sourceLabels keeps the labels of the source namespaces that a cluster's grants select, in a ConfigMap on the hub.
// Every replica serves the page, but only the one that owns a cluster is connected to it.
type sourceLabels struct {
	client       client.Client
	secrets      *secrets.Reader
	sources      multicluster.Provider
	coordinator  *lease.Coordinator
	hubNamespace string
}

func (l sourceLabels) setupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).
		Named("sourcelabels").
		For(&api.ClusterProvider{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(controller.Options{MaxConcurrentReconciles: parallelClusters}).
		Complete(queue.IgnoreShutdown(l))
}

// configMapOf has the UID, so that a cluster never gets the labels of an earlier one of its name.
func (l sourceLabels) configMapOf(cluster *api.ClusterProvider) types.NamespacedName {
	return types.NamespacedName{Namespace: l.hubNamespace, Name: "backflow-namespaces-" + string(cluster.UID)}
}

// read returns nil if the labels are not known, or not needed.
func (l sourceLabels) read(ctx context.Context, cluster *api.ClusterProvider) permission.Namespaces {
	if len(permission.SourceSelectorsOf(cluster.Spec)) == 0 {
		return nil
	}
	var namespaces permission.Namespaces
	data, err := l.secrets.Get(ctx, secrets.ConfigMap, l.configMapOf(cluster))
	if err != nil || json.Unmarshal(data.Values[labelsEntry], &namespaces) != nil {
		return nil
	}
	return namespaces
}

// Reconcile lists a cluster's Namespaces again and again, for as long as one of its grants has a selector.
func (l sourceLabels) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	cluster := &api.ClusterProvider{}
	if err := l.client.Get(ctx, req.NamespacedName, cluster); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	selectors := permission.SourceSelectorsOf(cluster.Spec)
	if len(selectors) == 0 {
		return ctrl.Result{}, l.forget(ctx, cluster)
	}
	source, err := l.sources.Get(ctx, multicluster.ClusterName(cluster.Name))
	if err != nil || !l.coordinator.Owns(cluster.Name) {
		return ctrl.Result{RequeueAfter: awaitConnection}, nil
	}
	lister, err := metadata.NewForConfigAndClient(source.GetConfig(), source.GetHTTPClient())
	if err == nil {
		err = l.update(ctx, cluster, selectors, lister)
	}
	if err != nil {
		// As for a mirror, the last known labels stay in force.
		log.FromContext(ctx).Error(err, "cannot update the namespaces that the cluster's grants select")
	}
	return ctrl.Result{RequeueAfter: labelsInterval}, nil
}

func (l sourceLabels) update(
	ctx context.Context, cluster *api.ClusterProvider, selectors permission.SourceSelectors, source metadata.Interface,
) error {
	ctx, cancel := context.WithTimeout(ctx, labelsTimeout)
	defer cancel()
	list, err := source.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("listing its Namespaces: %w", err)
	}
	namespaces := labelsOf(list)
	selectors.Keep(namespaces)
	if reflect.DeepEqual(namespaces, l.read(ctx, cluster)) {
		return nil
	}
	data, err := json.Marshal(namespaces)
	if err != nil {
		return err
	}
	name := l.configMapOf(cluster)
	return owned.ConfigMap{
		Namespace: name.Namespace, Name: name.Name, Purpose: "namespaces",
		Owner: owned.By(api.Group+"/"+api.Version, "ClusterProvider", cluster.Name, cluster.UID),
	}.ApplyText(ctx, l.client, labelsEntry, string(data))
}

// forget removes labels that are no longer kept up to date, so that a later selector does not meet them.
func (l sourceLabels) forget(ctx context.Context, cluster *api.ClusterProvider) error {
	stored := index.Metadata(secrets.ConfigMap)
	if err := l.client.Get(ctx, l.configMapOf(cluster), stored); err != nil {
		return client.IgnoreNotFound(err)
	}
	return client.IgnoreNotFound(l.client.Delete(ctx, stored))
}

func labelsOf(list *metav1.PartialObjectMetadataList) permission.Namespaces {
	namespaces := make(permission.Namespaces, len(list.Items))
	for i := range list.Items {
		namespaces[list.Items[i].Name] = list.Items[i].Labels
	}
	return namespaces
}
