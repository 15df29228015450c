package index

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Folder names a folder of a branch. Its changes are those that backflow log --path lists.
type Folder struct {
	// Branch is the name that Follow was given.
	Branch string
	// Path is from the root of the repository, which is ".". It is in the form that folder.CleanPath gives.
	Path string
}

// Area is a part of a folder that a reader may see. With neither All nor Namespaces, it is nothing.
type Area struct {
	Folder Folder
	All    bool
	// Namespaces show the objects in them. They show nothing that is cluster-scoped, not even those Namespaces.
	Namespaces []string
	// Cluster is that of all the folder's changes. If it is empty, the commits tell each change's cluster.
	Cluster string
}

// Filter selects changes. A list matches any of its values. Except for Areas, an empty field does not filter.
type Filter struct {
	// Areas are all that the reader may see. They may overlap. Narrow a query with the other fields, since the areas
	// also decide which commits' messages are shown.
	Areas []Area
	// OnlyAreas are positions in Areas. Unless it is nil, a change must be in one of those.
	OnlyAreas []int

	// Clusters, Namespaces and Name ignore case. The empty cluster is that of the changes that have none, and the
	// empty namespace that of cluster-scoped objects. A namespace also selects its Namespace.
	Clusters, Namespaces []string
	Name                 string
	// Types are named as kubectl takes them: deploy, deployments, Deployment.apps.
	Types []string
	// Kinds are exact.
	Kinds []schema.GroupKind
	// Places are files or kustomizations, from the root of the repository.
	Places []string

	// Author is any text within "Name <email>", in any case.
	Author string
	// HideControllers drops the changes whose Actor is actor.Controller.
	HideControllers bool
	// Since and Until go by when a change happened, and both are included.
	Since, Until time.Time
	// Commit is a hash, or the start of one.
	Commit string
	// Text has words, which must all be found, in any case: in the summary, the cluster, the namespace, the kind, the
	// author, the tool, or a message that the reader may see. A word of one or two characters must stand alone there.
	Text string
}
