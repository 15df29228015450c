package standalone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/watch"
)

// errListing holds the writer back, so that the first snapshot is one push, taken whole or not at all.
const errListing = remote.Refusal("the cluster is being listed")

// patience lets the engine, which retries for ever, get over a passing fault.
type patience struct{ since time.Time }

func (p *patience) spent(failing bool) bool {
	if !failing {
		p.since = time.Time{}
	} else if p.since.IsZero() {
		p.since = time.Now()
	}
	return failing && time.Since(p.since) > 5*time.Second
}

// start checks the folder against the cluster, and starts the mirror with its writer held back.
func (r *run) start(ctx context.Context, config *rest.Config, h *http.Client) error {
	if err := r.Layout.Validate(r.engine.Sensitive(), r.Sealer != nil); err != nil {
		return fmt.Errorf("the target's placement.%w", err)
	}
	var history *remote.History
	err := remote.RetryTemporary(ctx, func() (err error) {
		history, err = r.Settings.Remote.Fetch(ctx, r.Branch, remote.Commit{})
		r.noteWaiting(err)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot read the repository: %w", err)
	}
	mirrored, occupied := folder.At(history.Head.Tree, r.Path).Namespaces()
	if r.Progress == nil {
		if err := r.checkNamespaces(ctx, config, h, mirrored); err != nil {
			return err
		}
	}
	// A namespace that was deleted since the last run is listed too, or its documents would stay.
	for _, name := range mirrored {
		if validation.IsDNS1123Label(name) == nil {
			r.seen[name] = time.Now()
		}
	}

	var identity watch.Identity
	bounded, cancel := context.WithTimeoutCause(ctx, requestTimeout, errors.New("the cluster does not answer a request for the namespace kube-system"))
	defer cancel()
	if err := r.await(bounded, func() (bool, error) {
		identity = r.engine.Identity(r.Cluster)
		return identity.Server != "", nil
	}); err != nil {
		return err
	}
	adopt, err := r.adopts(identity.UID, occupied)
	if err != nil {
		return err
	}

	held := r.Settings
	held.Remote, held.Unusable = nil, errListing
	r.spec = engine.Spec{
		Place:    engine.Place{Cluster: r.Cluster, ClusterID: identity.UID, Branch: r.Branch, Path: r.Path, Standalone: true},
		Adopt:    adopt,
		Settings: &held, Layout: r.Layout, Ignore: r.Ignore, Prune: r.Prune, Encrypted: r.Sealer != nil, Sealer: r.Sealer,
		NamespaceLabels: len(r.Namespaces) == 0 && slices.ContainsFunc(r.selection.queries, func(q catalog.Query) bool { return q.Namespaced }),
	}
	if err := r.apply(ctx); err != nil {
		return err
	}
	r.spec.Adopt = false
	return r.awaitNamespaces(ctx)
}

// unread returns the types that cannot be read, and the states that all streams are in.
func (r *run) unread(status watch.Status) (map[string]error, map[watch.State]bool) {
	unread, states := map[string]error{}, map[watch.State]bool{}
	// Only the first snapshot knows these; later, the engine takes up a group that comes back.
	maps.Copy(unread, r.selection.silent)
	for _, owner := range slices.Sorted(maps.Keys(status.ByOwner)) {
		for _, t := range status.ByOwner[owner] {
			if states[t.State] = true; t.Err != nil && unread[nameOf(t.Type)] == nil {
				unread[nameOf(t.Type)] = t.Err
			}
		}
	}
	return unread, states
}

// snapshot lists all that can be listed, and pushes it.
func (r *run) snapshot(ctx context.Context) error {
	var failing patience
	err := r.await(ctx, func() (bool, error) {
		status := r.mirror.Status().Watch
		if !status.Resolved && failing.spent(status.Err != nil) {
			return false, fmt.Errorf("cannot reach the cluster: %w", status.Err)
		}
		for _, problems := range status.Problems {
			if len(problems) > 0 {
				return false, errors.New(problems[0])
			}
		}
		_, states := r.unread(status)
		listed := status.Resolved && !states[watch.Starting] && !states[watch.Expired]
		return listed && (!states[watch.Failing] || failing.spent(true)), nil
	})
	if err != nil {
		return err
	}
	r.spec.Settings = &r.Settings
	if err := r.push(ctx); err != nil || r.mirror.Status().Commit.Unverified == 0 {
		return err
	}
	// A file under another fingerprint key may be stale, and no later run would notice.
	r.spec.Request = "unverified"
	return r.push(ctx)
}

func (r *run) push(ctx context.Context) error {
	if err := r.apply(ctx); err != nil {
		return err
	}
	var failing patience
	var passing error
	err := r.await(ctx, func() (bool, error) {
		status := r.mirror.Status().Commit
		passing = nil
		if errors.Is(status.Err, remote.ErrTemporary) {
			passing = status.Err
			r.noteWaiting(passing)
		}
		if errors.Is(status.Err, errListing) {
			return false, nil
		}
		_, refused := errors.AsType[remote.Refusal](status.Err)
		if refused || status.Refusal != nil || failing.spent(status.Err != nil && passing == nil) {
			return false, cmp.Or(foreign(status), status.Refusal, status.Err)
		}
		return status.Synced, nil
	})
	if err != nil && ctx.Err() != nil && passing != nil {
		return fmt.Errorf("%w; the last failure: %w", err, passing)
	}
	return err
}

// noteWaiting tells the user of the first failure that is waited out.
func (r *run) noteWaiting(err error) {
	if r.Waiting != nil && errors.Is(err, remote.ErrTemporary) {
		r.Waiting(err)
		r.Waiting = nil
	}
}

// follow keeps the mirror going until ctx ends. A fault is reported, and retried by the engine.
func (r *run) follow(ctx context.Context) error {
	err := r.await(ctx, func() (bool, error) {
		result := r.result()
		if err := foreign(result.Status); err != nil {
			return false, err
		}
		r.Progress(result)
		r.selection.silent = nil
		// Counting objects holds up the writer, so a busy cluster must not cause it all the time.
		time.Sleep(200 * time.Millisecond)
		return false, r.updateRules(ctx)
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}
