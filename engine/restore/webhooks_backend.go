package restore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// podsTimeout is how long a workload's controller may take to create its first Pod.
const podsTimeout = 30 * time.Second

// backend is the Pods that answer a webhook, and that a workload of the plan makes.
type backend struct {
	workload manifest.ID
	// selector is the Service's.
	selector                   labels.Selector
	podLabels, namespaceLabels labels.Set
}

// backendOf returns nil unless one of the steps starts the Pods behind a webhook's Service.
func backendOf(hook webhook, inFolder []*objects.Object, steps []*Step) *backend {
	service := hook.ClientConfig.Service
	if service == nil {
		return nil
	}
	contentNamed := func(kind, namespace, name string) manifest.Map {
		id := manifest.ID{Version: "v1", Kind: kind, Namespace: namespace, Name: name}
		if at := slices.IndexFunc(inFolder, func(o *objects.Object) bool { return o.ID == id }); at >= 0 {
			return contentOf(inFolder[at])
		}
		return nil
	}
	selected := labelsAt(contentNamed("Service", service.Namespace, service.Name), "spec", "selector")
	namespaceLabels := labels.Set{corev1.LabelMetadataName: service.Namespace}
	maps.Copy(namespaceLabels, labelsAt(contentNamed("Namespace", "", service.Namespace), "metadata", "labels"))
	for _, s := range steps {
		if len(selected) == 0 || s.ID.Group != "apps" || s.ID.Namespace != service.Namespace || !createsObject(s) {
			continue
		}
		spec := mapAt(contentOf(s.Ours), "spec")
		podLabels := labelsAt(spec, "template", "metadata", "labels")
		if spec["replicas"] != int64(0) && selected.AsSelector().Matches(podLabels) {
			return &backend{s.ID, selected.AsSelector(), podLabels, namespaceLabels}
		}
	}
	return nil
}

func labelsAt(content manifest.Map, keys ...string) labels.Set {
	found, _, _ := unstructured.NestedStringMap(content, keys...)
	return found
}

// isBlockedBy reports whether a webhook refuses the Pods that are to answer it. Only its failure policy or its
// deletion could end that.
func (b *backend) isBlockedBy(hook webhook) bool {
	return (hook.blocksCreating("", "pods") || hook.blocksCreating("apps", "replicasets")) &&
		selects(hook.NamespaceSelector, b.namespaceLabels) && selects(hook.ObjectSelector, b.podLabels)
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return selector == nil || err != nil || parsed.Matches(set)
}

// awaitOwnPods holds back a new configuration until the Pods exist that one of its webhooks would refuse, and needs.
func (r run) awaitOwnPods(ctx context.Context, t *task) error {
	for _, hook := range webhooksOf(t.Step) {
		b := r.backendOf(hook)
		if b == nil || !b.isBlockedBy(hook) {
			continue
		}
		start := time.Now()
		exist := func(ctx context.Context) (bool, error) {
			pods, err := listPods(ctx, r.cluster, b.workload.Namespace, b.selector)
			return len(pods) > 0 || r.cannotExpectPods(ctx, b, start, err), nil
		}
		if wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, podsTimeout, true, exist) != nil {
			return fmt.Errorf("the %s has no Pod yet, and the webhook %s would refuse the Pods that are to answer it; "+
				"restore it again once they exist", b.workload, hook.Name)
		}
	}
	return nil
}

func (r run) backendOf(hook webhook) *backend {
	return backendOf(hook, r.plan.comparison.Folder.Objects, r.stepsIn(stageWorkloads))
}

// cannotExpectPods reports whether waiting is of no use: the user may not list Pods, or nothing makes them.
func (r run) cannotExpectPods(ctx context.Context, b *backend, since time.Time, listErr error) bool {
	if listErr != nil {
		return ctx.Err() == nil && !isTransient(listErr)
	}
	return time.Since(since) > timeoutWithoutControllers && r.lacksControllers(ctx, b.workload.Namespace)
}

func podType() *catalog.Type {
	return &catalog.Type{Version: "v1", Resource: "pods", Kind: "Pod", Namespaced: true}
}

// listPods leaves out those that are being deleted.
func listPods(
	ctx context.Context, cluster *live.Cluster, namespace string, selector labels.Selector,
) ([]corev1.Pod, error) {
	list, err := cluster.Resource(podType(), namespace).List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &pods)
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return isDeleting(&pod) }), err
}

func isPodReady(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
