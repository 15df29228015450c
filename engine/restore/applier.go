package restore

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

// manager is a field manager. To the API server, one name is two managers if it both applies and updates.
type manager struct {
	name      string
	operation metav1.ManagedFieldsOperationType
}

func serverSide(name string) manager { return manager{name, metav1.ManagedFieldsOperationApply} }

// clientSideKubectl is the manager of a plain kubectl apply. Flux takes over its fields, and so does a server-side
// apply by kubectl or Argo CD.
func clientSideKubectl() manager {
	return manager{"kubectl-client-side-apply", metav1.ManagedFieldsOperationUpdate}
}

// managerOf returns the zero manager for the entry of a subresource, such as status or scale.
func managerOf(entry metav1.ManagedFieldsEntry) manager {
	if entry.Subresource != "" {
		return manager{}
	}
	return manager{entry.Manager, entry.Operation}
}

// fieldsOf returns the fields that an entry owns. One that cannot be read owns none.
func fieldsOf(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	fields := &fieldpath.Set{}
	if entry.FieldsV1 == nil || fields.FromJSON(entry.FieldsV1.GetRawReader()) != nil {
		return &fieldpath.Set{}
	}
	return fields
}

func annotationPath(key string) fieldpath.Path {
	return fieldpath.MakePathOrDie("metadata", "annotations", key)
}

// owner is a manager of a live object, and what a change does to its fields.
type owner struct {
	manager
	// lastWrite is in Unix time.
	lastWrite int64
	fields    *fieldpath.Set
	// unchanged holds its mirrored fields that keep their value, and changed counts the other mirrored ones.
	unchanged *fieldpath.Set
	changed   int
}

// readOwners returns the managers of a live object, apart from the restore.
func readOwners(live *unstructured.Unstructured, c change) []owner {
	var owners []owner
	for _, entry := range live.GetManagedFields() {
		if entry.Subresource != "" || entry.Manager == manifest.RestoreManager {
			continue
		}
		o := owner{manager: managerOf(entry), fields: fieldsOf(entry), unchanged: &fieldpath.Set{}}
		if entry.Time != nil {
			o.lastWrite = entry.Time.Unix()
		}
		for path := range o.fields.Leaves().All() {
			old, mirrored := valueAt(c.from, path)
			wanted, _ := valueAt(c.to, path)
			switch {
			case mirrored && reflect.DeepEqual(old, wanted):
				o.unchanged.Insert(path)
			case mirrored:
				o.changed++
			}
		}
		owners = append(owners, o)
	}
	return owners
}

// toolRank is above 0 for the tools that deploy whole objects. A GitOps tool ranks above Helm, because it may have
// adopted a release.
func toolRank(name string) int {
	return slices.Index([]string{"helm", "argocd-controller", "helm-controller", "kustomize-controller"}, name) + 1
}

// applies reports whether the manager sends a document of the object each time, and so has a next apply.
func (o owner) applies() bool {
	switch {
	case manifest.IsController(o.name):
		return false
	case toolRank(o.name) > 0, o.manager == clientSideKubectl():
		return true
	case o.operation == metav1.ManagedFieldsOperationUpdate:
		return o.fields.Has(annotationPath(lastApplied))
	}
	_, appliesStringData := o.fields.Children.Get(fieldpath.MakePathOrDie("stringData")[0])
	return appliesStringData || o.changed > 0 || !o.unchanged.Empty()
}

// isKubectlEdit reports whether the manager is a command such as kubectl edit, patch, set or label.
func (o owner) isKubectlEdit() bool {
	return strings.HasPrefix(o.name, "kubectl-") && o.name != "kubectl-create" && !o.applies()
}

// chooseApplier returns the manager that applies an object as a whole, or the zero manager.
func chooseApplier(owners []owner) manager {
	most := 0
	for _, o := range owners {
		if !o.isKubectlEdit() {
			most = max(most, o.unchanged.Size())
		}
	}
	// A manager that applies a few fields of another's object would remove any more that it was given.
	appliers := slices.DeleteFunc(slices.Clone(owners), func(o owner) bool {
		return !o.applies() || 2*o.fields.Leaves().Size() < most
	})
	if len(appliers) == 0 {
		return manager{}
	}
	return slices.MaxFunc(appliers, func(a, b owner) int {
		return cmp.Or(
			cmp.Compare(toolRank(a.name), toolRank(b.name)),
			cmp.Compare(a.unchanged.Size(), b.unchanged.Size()),
			// Of two that own the same, the later one made the change that is being undone.
			cmp.Compare(b.lastWrite, a.lastWrite),
			cmp.Compare(b.changed, a.changed),
		)
	}).manager
}

// applierByMetadata returns the tool that an object's labels and annotations name, or the zero manager. Of these, Git
// has only Helm's.
func applierByMetadata(obj manifest.Map) manager {
	labels, annotations := mapAt(obj, "metadata", "labels"), mapAt(obj, "metadata", "annotations")
	switch {
	case labels["kustomize.toolkit.fluxcd.io/name"] != nil:
		return serverSide("kustomize-controller")
	case labels["helm.toolkit.fluxcd.io/name"] != nil:
		return serverSide("helm-controller")
	case annotations["meta.helm.sh/release-name"] != nil:
		// Helm 3 patches client-side, and does not mind who owns a field.
		return serverSide(helm.FieldManager)
	case annotations[lastApplied] != nil:
		return clientSideKubectl()
	case annotations["argocd.argoproj.io/tracking-id"] != nil, labels["argocd.argoproj.io/instance"] != nil:
		return serverSide("argocd-controller")
	case helm.IsHook(obj):
		return serverSide(helm.FieldManager)
	}
	return manager{}
}

// checkFieldManager refuses a name that the server would refuse only after an object was created.
func checkFieldManager(name string) error {
	if name == manifest.RestoreManager {
		return fmt.Errorf("--field-manager names the tool that applies the objects, which %s is not", name)
	}
	return validation.ValidateFieldManager(name, field.NewPath("--field-manager")).ToAggregate()
}

// prepareApplier returns the manager that a new object's fields go to, and sets the annotation that it needs. The
// named manager is the user's choice, and may be empty.
func prepareApplier(request *unstructured.Unstructured, doc manifest.Map, named string, sensitive bool) manager {
	if named != "" {
		return serverSide(named)
	}
	if tool := applierByMetadata(doc); tool != (manager{}) {
		return tool
	}
	// The annotation would show a sensitive object's values.
	if !sensitive && setLastApplied(request, doc) {
		return clientSideKubectl()
	}
	return serverSide("kubectl")
}
