// Package standalone mirrors one cluster into one folder, with no hub.
//
// It drives the same engine as the hub, but keeps no checkpoint: each run starts from a snapshot. All it has to
// remember is which cluster a folder mirrors. The commits record that, so it is known on any machine.
package standalone

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Options say what to mirror, and where to.
type Options struct {
	Config *rest.Config
	// Cluster is the cluster's name in commit messages.
	Cluster string
	// Namespaces are those to mirror. If there are none, the whole cluster is mirrored.
	Namespaces []string
	// These name types as kubectl does, or as group/resource. No Resources is the same as "*".
	Resources, Exclude, Sensitive []string
	Selector                      labels.Selector
	// HelmReleases mirrors Helm's releases too, and not the Secrets that they are derived from.
	HelmReleases bool
	// HubSensitive are the types that a hub encrypts. Unlike those in Sensitive, the cluster need not serve them.
	HubSensitive catalog.Names

	Settings     commit.Settings
	Branch, Path string
	Layout       folder.Layout
	Ignore       []manifest.Ignore
	// Without a Sealer, sensitive types are left out.
	Sealer *seal.Sealer
	Prune  commit.Prune
	// Owner is the UID of the cluster that the folder belongs to, if that is known from elsewhere.
	Owner string
	// Adopt makes the folder this cluster's, whoever wrote it.
	Adopt bool

	// Waiting, if set, is told of the first temporary failure of the Git host that delays the first snapshot.
	Waiting func(error)
	// Progress, if set, keeps the mirror running. It is called once the first snapshot has been pushed, and then
	// whenever the result may have changed.
	Progress func(Result)
}

// Result is what a run has done so far.
type Result struct {
	commit.Status
	Objects int
	// LeftOut are the sensitive types that "*" would have selected with a Sealer.
	LeftOut []string
	// ValuesLeftOut is true if Helm releases lack their values and records, because there is no Sealer.
	ValuesLeftOut bool
	// Unproven is true if documents of absent objects were kept, though Prune would remove them, because nothing
	// shows that the folder is this cluster's.
	Unproven bool
	// Unidentified is true if the cluster's identity cannot be read, so that it was not compared with the folder's.
	Unidentified bool
	// Unread are the types and API groups that could not be read, with the causes.
	Unread map[string]error
	// ForbiddenNamespaces are the named namespaces whose Namespace object the credential may not get.
	ForbiddenNamespaces []string
}

// Run mirrors once or, with Progress, until ctx ends. What could be read is written even if the rest could not, so
// a caller must look at the Result too.
func Run(ctx context.Context, options Options) (Result, error) {
	r, err := newRunner(ctx, options)
	if err != nil {
		return Result{}, err
	}
	connected, disconnect := context.WithCancel(ctx)
	shutDown := func() {
		// The connection ends first, so that a busy cluster cannot keep the last push waiting.
		disconnect()
		r.engine.Run(connected)
	}
	if err := r.run(ctx, connected); err != nil {
		// Removing the mirror drops its pending changes, which the shutdown would push.
		r.engine.Remove(r.key)
		shutDown()
		return Result{}, err
	}

	// The streams' errors are read while they still run.
	unread := r.result().Unread
	shutDown()
	result := r.result()
	result.Unread = unread
	if result.Waited > 0 {
		return result, fmt.Errorf("the last changes were not pushed: %w", cmp.Or(result.Err, context.DeadlineExceeded))
	}
	return result, nil
}
