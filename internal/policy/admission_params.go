package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy/admissionpolicy"
)

// misconfigured is an error to which an API server applies the failure policy.
type misconfigured string

func (m misconfigured) Error() string { return string(m) }

// findParams returns a binding's params for a request. An error that is not misconfigured means that they are unknown.
func findParams(
	kind schema.GroupVersionKind, ref admissionpolicy.ParamRef, r *admissionpolicy.Request, folder Folder,
) ([]*Object, error) {
	namespaces, err := paramNamespaces(kind.GroupKind(), ref, r, folder)
	if err != nil {
		return nil, err
	}
	wanted := manifest.ID{Group: kind.Group, Kind: kind.Kind, Namespace: namespaces[0], Name: ref.Name}
	name := wanted.String()
	if ref.Name == "" {
		name = fmt.Sprintf("%s with the labels %q", kind.Kind, ref.Selector)
	}
	var params []*Object
	var isMirrored, isUndecided bool
	for _, wanted.Namespace = range namespaces {
		found, presence := lookUpParams(wanted, ref.Selector, folder)
		if params = found; len(params) > 0 {
			break
		}
		isMirrored, isUndecided = isMirrored || presence != NotMirrored, isUndecided || presence == Undecided
	}
	if i := slices.IndexFunc(params, func(o *Object) bool { return o.ID.Version != kind.Version }); i >= 0 {
		return nil, fmt.Errorf("the policy reads its params in the version %s, and only an API server can convert %s",
			kind.Version, params[i].ID)
	}
	switch {
	case len(params) > 0:
		return params, nil
	case isUndecided:
		return nil, fmt.Errorf("it is not known whether the param %s exists", name)
	case !isMirrored:
		return nil, fmt.Errorf("the param %s is not mirrored; mirror it, or put it beside the policy", name)
	case ref.Required:
		return nil, misconfigured(fmt.Sprintf("there is no param %s, and parameterNotFoundAction is Deny", name))
	}
	return nil, nil
}

// paramNamespaces returns where the params may be. The empty namespace is that of a cluster-scoped kind.
func paramNamespaces(
	kind schema.GroupKind, ref admissionpolicy.ParamRef, r *admissionpolicy.Request, folder Folder,
) ([]string, error) {
	namespace := cmp.Or(ref.Namespace, r.Namespace)
	if namespace == "" && r.Type.Group == "" && r.Type.Kind == "Namespace" {
		namespace = r.Name
	}
	namespaced, isKnown := isNamespaced(kind, folder)
	switch {
	case !isKnown && ref.Namespace == "" && namespace != "":
		return []string{namespace, ""}, nil
	case isKnown && !namespaced && ref.Namespace != "":
		return nil, misconfigured("paramRef has a namespace, but the paramKind is cluster-scoped")
	case isKnown && !namespaced:
		return []string{""}, nil
	case isKnown && namespace == "" && r.Type.Namespaced:
		return nil, errors.New("its params are in the object's namespace, which its file does not state")
	case isKnown && namespace == "":
		return nil, misconfigured("paramRef has no namespace, so it cannot apply to a cluster-scoped object")
	}
	return []string{namespace}, nil
}

// lookUpParams uses the selector if the identity has no name.
func lookUpParams(id manifest.ID, selector labels.Selector, folder Folder) ([]*Object, Presence) {
	if id.Name != "" {
		param, presence := folder.Get(id)
		if presence != Found {
			return nil, presence
		}
		return []*Object{param}, presence
	}
	listed, presence := folder.List(objects.KindOf(id), id.Namespace)
	if presence == Undecided {
		return nil, presence
	}
	return slices.DeleteFunc(slices.Clone(listed), func(o *Object) bool {
		return !selector.Matches(labels.Set((&unstructured.Unstructured{Object: o.Written()}).GetLabels()))
	}), presence
}

// withBundled is a folder as it would be once the objects beside the policies are applied.
type withBundled struct {
	Folder
	bundled []*Object
}

func (w withBundled) Get(id manifest.ID) (*Object, Presence) {
	for _, o := range w.bundled {
		if id.Version = o.ID.Version; id == o.ID {
			return o, Found
		}
	}
	id.Version = ""
	return w.Folder.Get(id)
}

func (w withBundled) List(kind schema.GroupKind, namespace string) ([]*Object, Presence) {
	listed, presence := w.Folder.List(kind, namespace)
	for _, o := range w.bundled {
		if objects.KindOf(o.ID) == kind && o.ID.Namespace == namespace {
			isHidden := func(other *Object) bool { return other.ID.Name == o.ID.Name }
			listed = append(slices.DeleteFunc(slices.Clone(listed), isHidden), o)
		}
	}
	return listed, presence
}

func (w withBundled) CRD(kind schema.GroupKind) *Object {
	if i := slices.IndexFunc(w.bundled, func(o *Object) bool { return o.Defines() == kind }); i >= 0 {
		return w.bundled[i]
	}
	return w.Folder.CRD(kind)
}
