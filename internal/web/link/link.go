// Package link builds the addresses of the page's views, so that views, pages and alerts agree on them.
//
// Each address is a path with a query. Put the page's outside address in front of one to use it elsewhere.
package link

import (
	"net/url"
	"strings"
)

// The paths of the pages.
const (
	TimelinePath = "/"
	ChangePath   = "/change"
	ObjectPath   = "/object"
	ComparePath  = "/compare"
	ImagesPath   = "/images"
	FindingsPath = "/findings"
	FleetPath    = "/fleet"
)

// Ref names one object of one cluster.
type Ref struct {
	Cluster string
	// Target is the GitTarget, as NAMESPACE/NAME. Several may mirror one cluster.
	Target string
	// Group is the API group.
	Group, Kind, Namespace, Name string
	// File tells objects of one name apart where no cluster does. It is a file or a kustomization.
	File string
}

// Values returns the parameters that name the object.
func (r Ref) Values() url.Values {
	return url.Values{
		"cluster": {r.Cluster}, "target": {r.Target}, "group": {r.Group}, "kind": {r.Kind},
		"namespace": {r.Namespace}, "name": {r.Name}, "file": {r.File},
	}
}

// To returns a page's address. It leaves out the parameters that are empty.
func To(path string, values url.Values) string {
	kept := url.Values{}
	for name, list := range values {
		for _, value := range list {
			if value != "" {
				kept.Add(name, value)
			}
		}
	}
	if len(kept) == 0 {
		return path
	}
	return path + "?" + kept.Encode()
}

// Commit returns the address of the timeline of one commit. The cluster may be empty.
func Commit(cluster, commit string) string {
	return To(TimelinePath, url.Values{"cluster": {cluster}, "commit": {commit}})
}

// Change returns the address of what a commit did to an object.
func Change(object Ref, commit string) string {
	values := object.Values()
	values.Set("commit", commit)
	return To(ChangePath, values)
}

// Object returns the address of an object's history.
func Object(object Ref) string { return To(ObjectPath, object.Values()) }

// Versions returns the address of an object as the commit to left it, compared with what the commit from left. Without
// from, that is the version before.
func Versions(object Ref, from, to string) string {
	values := object.Values()
	values.Set("from", from)
	values.Set("to", to)
	return To(ObjectPath, values)
}

// Absolute puts the page's outside address in front of one of the addresses above.
func Absolute(base, address string) string { return strings.TrimRight(base, "/") + address }
