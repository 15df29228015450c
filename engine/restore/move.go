package restore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func (c *Comparison) move(to map[string]string) error {
	for from, name := range to {
		// The empty name would stand for all that is cluster-scoped.
		if from == "" {
			return fmt.Errorf("no namespace is named to move to %q; write --namespace-map as old=new", name)
		}
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("%s cannot move to %q, which is no name for a namespace", from, name)
		}
		if !slices.ContainsFunc(c.all, func(o *object) bool { return o.belongsTo(from) }) {
			return fmt.Errorf("the folder has nothing in the namespace %s to move", from)
		}
	}
	for _, o := range c.all {
		o.move(to)
	}
	for i, id := range c.setAside {
		c.setAside[i].Namespace = cmp.Or(to[id.Namespace], id.Namespace)
	}
	c.scope.Namespaces = slices.Clone(c.scope.Namespaces)
	for i, namespace := range c.scope.Namespaces {
		c.scope.Namespaces[i] = cmp.Or(to[namespace], namespace)
	}
	return nil
}

// move renames namespaces wherever an object's identity or its grants depend on them.
func (o *object) move(to map[string]string) {
	if namespace, ok := to[o.id.Namespace]; ok {
		o.setNamespace(namespace)
	} else if name, ok := to[o.id.Name]; ok && isNamespace(o.id) {
		o.id.Name = name
		(&unstructured.Unstructured{Object: o.content}).SetName(name)
	}
	if spec, _ := o.content["spec"].(manifest.Map); kindOf(o.id).String() == "PersistentVolume" {
		claim, _ := spec["claimRef"].(manifest.Map)
		rename(claim, to)
	}
	subjects, _ := o.content["subjects"].([]any)
	if o.id.Group != "rbac.authorization.k8s.io" {
		return
	}
	for _, item := range subjects {
		subject, _ := item.(manifest.Map)
		rename(subject, to)
		// A ServiceAccount, or all of a namespace's, may be named as a user or a group.
		name, _ := subject["name"].(string)
		parts := strings.Split(name, ":")
		if len(parts) > 2 && parts[0] == "system" && (parts[1] == "serviceaccount" || parts[1] == "serviceaccounts") && to[parts[2]] != "" {
			parts[2] = to[parts[2]]
			subject["name"] = strings.Join(parts, ":")
		}
	}
}

func rename(ref manifest.Map, to map[string]string) {
	if namespace, _ := ref["namespace"].(string); to[namespace] != "" {
		ref["namespace"] = to[namespace]
	}
}
