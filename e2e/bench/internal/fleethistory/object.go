package fleethistory

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"path"
	"strings"
)

// Object is one object of one cluster.
type Object struct {
	Cluster               int
	Kind, Namespace, Name string
	// Tag is that of a workload's image.
	Tag string

	group, resource    string
	replicas, revision int
}

func newObject(cluster int, namespace, kind, group, resource, name string) *Object {
	return &Object{
		Cluster: cluster, Kind: kind, Namespace: namespace, Name: name, Tag: "1.0.0",
		group: group, resource: resource, replicas: 2,
	}
}

// objectsOf returns a cluster's first 60 objects. Every cluster has the namespaces shop and payments, and three of
// 18 others.
func objectsOf(cluster int) (objects []*Object) {
	teams := strings.Fields("search billing identity catalog shipping reviews media ledger fraud support " +
		"pricing inventory mail analytics partners mobile gateway reports")
	namespaces := []string{"shop", "payments"}
	for i := range 3 {
		namespaces = append(namespaces, teams[(cluster+i)%len(teams)])
	}
	for _, namespace := range namespaces {
		add := func(kind, group, resource string, names ...string) {
			for _, name := range names {
				objects = append(objects, newObject(cluster, namespace, kind, group, resource, name))
			}
		}
		add("Deployment", "apps", "deployments", "api", "web", "worker")
		add("StatefulSet", "apps", "statefulsets", "cache")
		add("CronJob", "batch", "cronjobs", "cleanup")
		add("Service", "", "services", "api", "web")
		add("ConfigMap", "", "configmaps", "settings", "flags")
		add("Secret", "", "secrets", "db")
		add("Ingress", "networking.k8s.io", "ingresses", "web")
		add("Role", "rbac.authorization.k8s.io", "roles", "reader")
	}
	return objects
}

func (o *Object) apiVersion() string { return path.Join(o.group, "v1") }

// File returns where the default placement puts the object.
func (o *Object) File() string {
	suffix := ".yaml"
	if o.Kind == "Secret" {
		suffix = ".sops.yaml"
	}
	return path.Join(Folder(o.Cluster), o.Namespace, o.group, o.resource, o.Name+suffix)
}

// Image returns a workload's image, or the empty text for another kind.
func (o *Object) Image() string {
	if o.group != "apps" && o.group != "batch" {
		return ""
	}
	return fmt.Sprintf("registry.example.com/%s/%s:%s", o.Namespace, o.Name, o.Tag)
}

// YAML returns the object's file.
func (o *Object) YAML() string {
	return fmt.Sprintf(header, o.apiVersion(), o.Kind, o.Name, o.Namespace) + o.body()
}

func (o *Object) body() string {
	setting := 1000 + o.revision
	switch o.Kind {
	case "Deployment", "StatefulSet":
		return fmt.Sprintf(replicated, o.replicas, o.Name) + o.podTemplate("  ")
	case "CronJob":
		return "spec:\n  schedule: 0 3 * * *\n  jobTemplate:\n    spec:\n" + o.podTemplate("      ")
	case "Job":
		return "spec:\n" + o.podTemplate("  ")
	case "Service":
		return fmt.Sprintf(service, setting, o.Name)
	case "ConfigMap":
		return fmt.Sprintf(configMap, o.Namespace, setting)
	case "Ingress":
		return fmt.Sprintf(ingress, o.Namespace, setting)
	case "Role":
		return fmt.Sprintf(role, setting)
	}
	noise := sha256.Sum256(fmt.Append(nil, o.File(), setting))
	return fmt.Sprintf(encrypted, base64.StdEncoding.EncodeToString(noise[:]))
}

func (o *Object) podTemplate(indent string) string {
	text := fmt.Sprintf(podTemplate, o.Name, o.Namespace, 1000+o.revision, o.Image())
	return indent + strings.ReplaceAll(text, "\n", "\n"+indent) + "\n"
}
