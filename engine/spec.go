package engine

import (
	"reflect"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/checkpoint"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/forge"
)

// Place says which cluster a mirror reads and which folder it writes. A mirror whose place changes starts again.
type Place struct {
	// UID tells a mirror from an earlier one of the same name.
	UID string
	// Cluster is the name given to Engine.Connect, and ClusterID the UID that Engine.Identity returned for it.
	Cluster, ClusterID string
	// Repository stands for a URL with its credentials. Mirrors share a writer if it and Branch are the same.
	Repository, Branch, Path string
	// Trailer, if set, is one more line in each default commit message.
	Trailer string
	// Standalone is true for a mirror that runs without a hub.
	Standalone bool
	// AppliedBy, if set, applies the folder to the cluster. Git is the truth then, and only hand edits are written.
	AppliedBy Applier
	// PullRequests is true if changes become pull requests, and nothing is pushed to Branch.
	PullRequests bool
	// Fleet is the name of the FleetMirror that made the target, if one did. Its mirrors share their pull requests.
	Fleet string
}

// Spec is what a mirror should do.
type Spec struct {
	Place
	// Settings are those of the branch's writer. They are compared by pointer, so changed settings need a new one.
	Settings *commit.Settings
	Rules    []watch.Rule
	// NamespaceLabels watches the source's Namespaces, for Mirror.Namespaces.
	NamespaceLabels bool
	Layout          folder.Layout
	Ignore          []manifest.Ignore
	Prune           commit.Prune
	// Encrypted says that sensitive types are watched. Without a Sealer, their objects wait for one.
	Encrypted bool
	Sealer    *seal.Sealer
	// Request forces a snapshot whenever it changes to a value that is not empty.
	Request string
	// Fresh forces the first snapshots of a mirror that resumes from a checkpoint. Without a checkpoint it has no
	// effect: first snapshots override edits anyway, though they keep files that others encrypted.
	Fresh bool
	// Adopt makes the folder this cluster's, whoever wrote it. It needs to be set only once.
	Adopt bool
	// ApplierManagers are the field managers of AppliedBy, besides the well-known ones.
	ApplierManagers []string
	// PullRequest says how new pull requests are opened.
	PullRequest forge.Options
	// Limit, if set, bounds the objects. A mirror that is past it reads nothing more. It is compared with ==.
	Limit watch.Limit
	// RequiredRecipients are those that Status looks for in each sealed file. They change nothing that is written.
	RequiredRecipients []string
}

func (s *Spec) folderConfig(m *Mirror) folder.Config {
	return folder.Config{
		Namespace:  watch.SoleNamespace(s.Rules),
		Layout:     s.Layout,
		Ignore:     s.Ignore,
		Sensitive:  m.sensitive,
		Sealer:     s.Sealer,
		BuildTurns: m.buildTurns,

		RequiredRecipients: s.RequiredRecipients,
	}
}

// writesLike reports whether both specs turn a change into the same edit of the folder, and check its files alike.
func (s *Spec) writesLike(other *Spec) bool {
	return watch.SoleNamespace(s.Rules) == watch.SoleNamespace(other.Rules) &&
		s.Sealer.Equal(other.Sealer) &&
		slices.Equal(s.RequiredRecipients, other.RequiredRecipients) &&
		reflect.DeepEqual(s.Layout, other.Layout) &&
		reflect.DeepEqual(s.Ignore, other.Ignore) &&
		reflect.DeepEqual(s.ApplierManagers, other.ApplierManagers)
}

func (s *Spec) watchSpec(sensitive catalog.Names) watch.Spec {
	spec := watch.Spec{Rules: s.Rules, PerVersion: s.Layout.PerVersion, NamespaceLabels: s.NamespaceLabels}
	spec.Limit = s.Limit
	if !s.Encrypted {
		spec.Withheld = sensitive
	}
	if s.AppliedBy != "" || s.PullRequests {
		spec.Managers = []string{manifest.AllManagers}
		spec.EditsOnly = true
	}
	for _, ignore := range s.Ignore {
		spec.Managers = append(spec.Managers, ignore.Managers...)
	}
	return spec
}

func (s *Spec) triggers() checkpoint.Triggers {
	return checkpoint.Triggers{
		Request:    s.Request,
		Recipients: s.Sealer.Recipients(),
		Sweeps:     s.Prune == commit.PruneAlways,
	}
}
