package historytest

import (
	"encoding/base64"
	"fmt"
	"path"
	"strings"
)

// Object is a manifest. An empty YAML stands for its deletion.
type Object struct{ Kind, Namespace, Name, YAML string }

// Deleted returns the object's deletion.
func (o Object) Deleted() Object {
	o.YAML = ""
	return o
}

// Folder returns the folder of a cluster's mirror.
func Folder(cluster string) string { return "clusters/" + cluster }

// Target returns the GitTarget of a cluster's mirror, as NAMESPACE/NAME.
func Target(cluster string) string { return "fleet/" + cluster }

// File returns where a cluster's mirror keeps the object.
func (o Object) File(cluster string) string {
	return path.Join(Folder(cluster), o.Namespace, strings.ToLower(o.Kind)+"s", o.Name+".yaml")
}

// Mirror returns the commit in which a cluster's mirror records an author's changes.
func Mirror(cluster, author string, objects ...Object) Commit {
	commit := Commit{Author: author, Cluster: cluster, Tool: "kubectl-edit", Files: Files{}}
	var names []string
	for _, o := range objects {
		commit.Files[o.File(cluster)] = o.YAML
		names = append(names, o.Kind+" "+path.Join(o.Namespace, o.Name))
	}
	commit.Message = cluster + ": update " + strings.Join(names, ", ")
	return commit
}

// NewObject returns an object of any kind. The body is its YAML after the metadata.
func NewObject(apiVersion, kind, namespace, name, body string) Object {
	yaml := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %q\n", apiVersion, kind, name)
	if namespace != "" {
		yaml += fmt.Sprintf("  namespace: %q\n", namespace)
	}
	return Object{Kind: kind, Namespace: namespace, Name: name, YAML: yaml + body}
}

// Deployment returns one with a single container, which is named like it.
func Deployment(namespace, name, image string, replicas int) Object {
	const body = `spec:
  replicas: %[3]d
  selector:
    matchLabels:
      app: %[1]q
  template:
    metadata:
      labels:
        app: %[1]q
    spec:
      containers:
      - image: %[2]q
        name: %[1]q
`
	return NewObject("apps/v1", "Deployment", namespace, name, fmt.Sprintf(body, name, image, replicas))
}

// ConfigMap returns one with the key "value".
func ConfigMap(namespace, name, value string) Object {
	return NewObject("v1", "ConfigMap", namespace, name, fmt.Sprintf("data:\n  value: %q\n", value))
}

// Secret returns one that is not encrypted, with the key "password".
func Secret(namespace, name, password string) Object {
	encoded := base64.StdEncoding.EncodeToString([]byte(password))
	return NewObject("v1", "Secret", namespace, name, fmt.Sprintf("data:\n  password: %q\n", encoded))
}

// ClusterRole returns one with no rules.
func ClusterRole(name string) Object {
	return NewObject("rbac.authorization.k8s.io/v1", "ClusterRole", "", name, "")
}
