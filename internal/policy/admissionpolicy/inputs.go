package admissionpolicy

import (
	"context"
	"maps"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// inputs are what the expressions of one evaluation read. They reach each program through the context.
type inputs struct {
	request    *Request
	attributes *admission.VersionedAttributes
	param      Document
	// namespace is set once an expression has read it, and so is requestValue.
	namespace    *Document
	requestValue manifest.Map
	// gaps holds why each expression with an unknown result has it.
	gaps map[string]gap
}

type inputsKey struct{}

// program runs an expression with unknown values for what a file does not tell.
type program struct {
	cel.Program
	expression string
	reads      []read
}

func (p program) ContextEval(ctx context.Context, variables any) (ref.Val, *cel.EvalDetails, error) {
	in := ctx.Value(inputsKey{}).(*inputs)
	result, details, err := p.Program.ContextEval(ctx, activation{variables.(cel.Activation), in})
	if slices.ContainsFunc(p.reads, in.needsMasked) {
		result, err = maskedValue.unknown(), nil
	}
	if unknown, isUnknown := result.(*types.Unknown); isUnknown {
		in.gaps[p.expression] = gapOf(unknown)
	}
	return result, details, err
}

func (in *inputs) needsMasked(r read) bool {
	var d Document
	switch {
	case r.root == plugincel.ObjectVarName,
		r.root == plugincel.OldObjectVarName && in.attributes.GetOperation() == admission.Update:
		d = in.request.Object
	case r.root == plugincel.ParamsVarName:
		d = in.param
	case r.root == plugincel.NamespaceVarName && in.namespace != nil:
		d = *in.namespace
	}
	return d.Sensitive && needsMasked(d.Value, r.path, r.use)
}

func (in *inputs) isSensitive() bool {
	return in.request.Object.Sensitive || in.param.Sensitive || in.namespace != nil && in.namespace.Sensitive
}

// activation replaces the variables that the API server's own would give as Go structs, which cannot hold an unknown.
type activation struct {
	cel.Activation
	*inputs
}

func (a activation) ResolveName(name string) (any, bool) {
	value, found := a.Activation.ResolveName(name)
	switch {
	case name == plugincel.AuthorizerVarName, name == plugincel.RequestResourceAuthorizerVarName:
		return requester.unknown(), true
	case name == plugincel.RequestVarName:
		return a.admissionRequest(), true
	case name == plugincel.ParamsVarName && a.param.Value != nil:
		return a.param.Value, true
	case name == plugincel.NamespaceVarName && value != types.NullValue:
		// It is null for a cluster-scoped object, and in a match condition.
		return a.namespaceObject(), true
	}
	return value, found
}

func (in *inputs) admissionRequest() manifest.Map {
	if in.requestValue != nil {
		return in.requestValue
	}
	kind := in.attributes.VersionedKind
	resource := in.attributes.GetResource().GroupResource().WithVersion(kind.Version)
	request := plugincel.CreateAdmissionRequest(
		in.attributes, metav1.GroupVersionResource(resource), metav1.GroupVersionKind(kind))
	// The struct holds only strings and the options, so it converts.
	in.requestValue, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(request)
	in.requestValue["userInfo"] = requester.unknown()
	if in.request.lacksNamespace() {
		in.requestValue["namespace"] = unstatedNamespace.unknown()
	}
	return in.requestValue
}

func (in *inputs) namespaceObject() any {
	if in.request.lacksNamespace() {
		return unstatedNamespace.unknown()
	}
	if in.namespace == nil {
		d := in.request.NamespaceObject()
		if d.Value == nil {
			name := manifest.Map{"name": in.request.Namespace}
			d.Value = manifest.Map{
				"metadata": withUnknown(name, missingNamespace, "labels", "annotations", "finalizers"),
				"spec":     missingNamespace.unknown(),
			}
		}
		d.Value = maps.Clone(d.Value)
		d.Value["status"] = serverField.unknown()
		d.Value["metadata"] = withUnknown(d.Value["metadata"], serverField, "creationTimestamp", "resourceVersion")
		in.namespace = &d
	}
	return in.namespace.Value
}
