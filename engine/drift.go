package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/semaphore"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// compareTimeout bounds a comparison, on top of the longest that a window stays open.
const compareTimeout = 5 * time.Minute

// ErrFolder means that a comparison found nothing in Git that it could use.
var ErrFolder = errors.New("the folder cannot be compared")

// Baseline is a folder in a mirror's repository.
type Baseline struct{ Branch, Path string }

// State is how an object differs.
type State string

// The states.
const (
	Changed State = "Changed"
	// Missing objects are only in Git, and Extra ones only in the cluster.
	Missing State = "Missing"
	Extra   State = "Extra"
	// Unverified objects have a document that cannot be compared.
	Unverified State = "Unverified"
)

// Difference is an object on which the cluster and Git are not known to agree.
type Difference struct {
	manifest.ID
	State State
	// Fields are paths, and hold no values.
	Fields []string

	// list is the one that the object was in, or was missing from.
	list *watch.LiveList
	// live is nil for a missing object.
	live *manifest.Object
}

// Drift is the result of a comparison. Its differences are in order.
type Drift struct {
	Commit      git.Hash
	Differences []Difference
}

// Compare lists what a mirror watches, and compares it with a folder at the remote's head. If that is the mirror's
// own folder, changes that are still on their way to Git are no difference.
func (e *Engine) Compare(ctx context.Context, m *Mirror, baseline Baseline) (Drift, error) {
	for {
		spec := m.currentSpec()
		if spec == nil {
			return Drift{}, ErrNotConnected
		}
		check := driftCheck{
			mirror:     m,
			baseline:   baseline,
			config:     spec.folderConfig(m),
			parseSlots: e.parseSlots,
		}
		drift, err := check.run(ctx, compareTimeout+4*spec.Settings.Window)
		// If the spec has changed meanwhile, the result may name objects that the mirror must not see.
		current := m.currentSpec()
		sameSpec := reflect.DeepEqual(spec.Rules, current.Rules) && spec.writesLike(current)
		if sameSpec || ctx.Err() != nil {
			return drift, cmp.Or(err, ctx.Err())
		}
	}
}

// driftCheck is one run of Engine.Compare, under one spec.
type driftCheck struct {
	mirror     *Mirror
	baseline   Baseline
	config     folder.Config
	parseSlots semaphore.Semaphore
}

func (c *driftCheck) run(ctx context.Context, timeout time.Duration) (Drift, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if c.baseline == (Baseline{c.mirror.place.Branch, c.mirror.place.Path}) {
		return c.checkOwnFolder(ctx)
	}
	return c.checkOtherFolder(ctx)
}

func (c *driftCheck) checkOtherFolder(ctx context.Context) (Drift, error) {
	lists, err := c.listAll(ctx)
	if err != nil {
		return Drift{}, err
	}
	commit, found, err := c.compareWithHead(ctx, withoutRecords(lists))
	if err != nil {
		return Drift{}, err
	}
	if found.documents == 0 {
		return Drift{}, c.emptyFolderError()
	}
	return Drift{Commit: commit, Differences: found.differences}, nil
}

// checkOwnFolder has to allow for the mirror, which writes the folder during the check. It waits until Git has
// caught up with the lists. Git may then get ahead of them, so the objects that have changed since are left out.
func (c *driftCheck) checkOwnFolder(ctx context.Context) (Drift, error) {
	recorder := newChangeRecorder(c.config)
	stopRecording := c.mirror.observeChanges(recorder.record)
	defer stopRecording()

	lists, err := c.listAll(ctx)
	if err != nil {
		return Drift{}, err
	}
	if err := c.awaitPushed(ctx, lists); err != nil {
		return Drift{}, err
	}
	commit, found, err := c.compareWithHead(ctx, lists)
	if err != nil {
		return Drift{}, err
	}
	differences, err := c.dropChangedSinceListed(ctx, found.differences, recorder)
	if err != nil {
		return Drift{}, err
	}
	// If the cluster has objects, an empty folder is drift: someone has emptied it.
	if found.documents == 0 && len(differences) == 0 {
		return Drift{}, c.emptyFolderError()
	}
	return Drift{Commit: commit, Differences: differences}, nil
}

func (c *driftCheck) emptyFolderError() error {
	return fmt.Errorf("%w: %s on %s is missing, or holds no object of the target's types and namespaces",
		ErrFolder, c.baseline.Path, c.baseline.Branch)
}

// listAll lists all the mirror's types and namespaces, once its rules have been resolved.
func (c *driftCheck) listAll(ctx context.Context) ([]*watch.LiveList, error) {
	if err := poll(ctx, c.checkRulesResolved); err != nil {
		return nil, err
	}
	lists, err := c.list(ctx, func(catalog.Type, string) bool { return true })
	if err == nil && len(lists) == 0 {
		return nil, errors.New("no rule of the target selects anything")
	}
	return lists, err
}

func (c *driftCheck) checkRulesResolved() error {
	status := c.mirror.subscription.Status()
	if status.Resolved {
		return nil
	}
	return cmp.Or(status.Err, ErrNotConnected)
}

func (c *driftCheck) list(
	ctx context.Context, wanted func(t catalog.Type, namespace string) bool,
) (lists []*watch.LiveList, err error) {
	err = c.mirror.cluster.listSlots.Do(ctx, func() (err error) {
		lists, err = c.mirror.subscription.ListLive(ctx, wanted)
		return err
	})
	return lists, err
}

// compareWithHead fetches the baseline's branch, and also returns its commit.
func (c *driftCheck) compareWithHead(ctx context.Context, lists []*watch.LiveList) (git.Hash, folderDrift, error) {
	var found folderDrift
	head, err := c.mirror.branch.Peek(ctx, c.baseline.Branch)
	if err != nil {
		return git.Hash{}, found, fmt.Errorf("reading the remote: %w", err)
	}
	if !head.Exists {
		return git.Hash{}, found, fmt.Errorf("%w: the branch %s does not exist", ErrFolder, c.baseline.Branch)
	}
	err = c.parseSlots.Do(ctx, func() (err error) {
		found, err = compareFolder(head.Tree, c.baseline.Path, c.config, lists)
		return err
	})
	return head.Hash, found, err
}
