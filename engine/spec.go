package engine

import (
	"reflect"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/engine/watch"
)

// Place is what a mirror is from and to. A mirror whose place changes starts again.
type Place struct {
	// UID tells apart two mirrors that had one name.
	UID string
	// ClusterID is the UID that Identity gave for the cluster.
	Cluster, ClusterID string
	// Repository stands for a URL with its credentials. Each has its own writers.
	Repository, Branch, Path string
	// Trailer is commit.TargetOptions.Trailer.
	Trailer string
	// Standalone is true for a mirror that runs without a hub.
	Standalone bool
}

// Spec is what a mirror should do.
type Spec struct {
	Place
	// Settings are compared by pointer.
	Settings *commit.Settings
	Rules    []watch.Rule
	// NamespaceLabels makes Mirror.Namespaces work.
	NamespaceLabels bool
	Layout          folder.Layout
	Ignore          []manifest.Ignore
	Prune           commit.Prune
	// Encrypted says that sensitive types are wanted. Without a Sealer, they wait for one.
	Encrypted bool
	Sealer    *seal.Sealer
	// Request forces a snapshot whenever it changes.
	Request string
	// Fresh forces the snapshots that resume from a checkpoint. Without one they are
	// first snapshots, which override edits too, but keep files that others encrypted.
	Fresh bool
	// Adopt makes the folder this cluster's, whoever wrote it. It needs to be set only once.
	Adopt bool
}

// namespace returns the only one that the rules watch, or nothing.
func (s *Spec) namespace() (only string) {
	for _, rule := range s.Rules {
		for _, namespace := range rule.Namespaces {
			if only != "" && only != namespace {
				return ""
			}
			only = namespace
		}
	}
	return only
}

func (s *Spec) folderConfig(sensitive catalog.Names) folder.Config {
	return folder.Config{Namespace: s.namespace(), Layout: s.Layout, Ignore: s.Ignore, Sensitive: sensitive, Sealer: s.Sealer}
}

// writesLike reports whether both have the same folderConfig.
func (s *Spec) writesLike(other *Spec) bool {
	return s.namespace() == other.namespace() && s.Sealer.Equal(other.Sealer) &&
		reflect.DeepEqual(s.Layout, other.Layout) && reflect.DeepEqual(s.Ignore, other.Ignore)
}
