package restore

import (
	"context"
	"maps"
	"slices"
	"sync"

	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
)

const (
	// maxSeparateGets is the most objects of a type in a namespace that are read one by one. More are listed.
	maxSeparateGets = 3
	// selectedNode is the annotation by which the scheduler asks for a claim's volume.
	selectedNode = "volume.kubernetes.io/selected-node"
)

// readReadiness reads some objects again. One that cannot be read because the context has ended stays as it was.
func (p *Plan) readReadiness(ctx context.Context, awaited []*awaitedObject) {
	type listKey struct {
		resource  schema.GroupVersionResource
		namespace string
	}
	lists := map[listKey][]*awaitedObject{}
	for _, a := range awaited {
		if a.deletedUID != "" || !hasNoStatus(a.id) {
			key := listKey{a.typ.GroupVersionResource(), a.id.Namespace}
			lists[key] = append(lists[key], a)
		}
	}
	lateBinding := sync.OnceValue(func() map[string]bool { return p.lateBindingClasses(ctx) })
	forEach(slices.Collect(maps.Values(lists)), func(list []*awaitedObject) {
		read := p.readerOf(ctx, list)
		for _, a := range list {
			current, err := read(a.id.Name)
			if err != nil && ctx.Err() != nil {
				return
			}
			a.readiness, a.current = a.judge(current, err), current
			if isClaim(a.id) && !a.isReady() && current != nil && awaitsFirstConsumer(current, lateBinding()) {
				a.readiness = ready()
			}
			if a.isReady() {
				a.current = nil
			}
		}
	})
}

// readerOf takes objects of one type and namespace. Its result may return nil and no error for one that is gone.
func (p *Plan) readerOf(
	ctx context.Context, awaited []*awaitedObject,
) func(name string) (*unstructured.Unstructured, error) {
	client := p.cluster.Resource(awaited[0].typ, awaited[0].id.Namespace)
	get := func(name string) (*unstructured.Unstructured, error) {
		return client.Get(ctx, name, metav1.GetOptions{})
	}
	if len(awaited) <= maxSeparateGets {
		return get
	}
	list, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		// The user may be allowed to read only these objects.
		return get
	}
	byName := make(map[string]*unstructured.Unstructured, len(list.Items))
	for i := range list.Items {
		byName[list.Items[i].GetName()] = &list.Items[i]
	}
	return func(name string) (*unstructured.Unstructured, error) { return byName[name], nil }
}

// awaitsFirstConsumer reports whether a claim is Pending only because no Pod has needed it yet.
func awaitsFirstConsumer(current *unstructured.Unstructured, lateBinding map[string]bool) bool {
	claim := asClaim(current.Object)
	class := claim.Spec.StorageClassName
	return class != nil && lateBinding[*class] && !isDeleting(claim) &&
		claim.Spec.VolumeName == "" && claim.Annotations[selectedNode] == ""
}

// lateBindingClasses returns the storage classes that bind a claim only for a Pod, or none if they cannot be listed.
func (p *Plan) lateBindingClasses(ctx context.Context) map[string]bool {
	typ := &catalog.Type{Group: storagev1.GroupName, Version: "v1", Resource: "storageclasses", Kind: "StorageClass"}
	list, err := p.cluster.Resource(typ, "").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil
	}
	classes := map[string]bool{}
	for _, class := range list.Items {
		mode := class.Object["volumeBindingMode"]
		classes[class.GetName()] = mode == string(storagev1.VolumeBindingWaitForFirstConsumer)
	}
	return classes
}

// explainByPods adds to a workload's reason what its Pods say, since its own status only counts them.
func (p *Plan) explainByPods(ctx context.Context, notReady []*awaitedObject) {
	ctx, cancel := context.WithTimeout(ctx, cleanupTimeout)
	defer cancel()
	forEach(notReady, func(a *awaitedObject) {
		if a.current == nil || a.sensitive || a.id.Group != "apps" && !isJob(a.id) {
			return
		}
		var stated metav1.LabelSelector
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(mapAt(a.current.Object, "spec", "selector"), &stated)
		selector, err := metav1.LabelSelectorAsSelector(&stated)
		if err != nil || selector.Empty() {
			return
		}
		// The workload's own reason stands if its Pods cannot be listed.
		pods, _ := listPods(ctx, p.cluster, a.id.Namespace, selector)
		if cause := whyPodsWait(pods); cause != "" {
			a.reason += "; " + cause
		}
	})
}
