package undo

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/revert"
	"github.com/backflow-hub/backflow/internal/helm"
)

// reviser turns a comparison with the objects' latest versions into one with what they are to become.
type reviser struct {
	Options
	comparison *live.Comparison
	chains     []chain
	// verdicts are those on the latest versions, by key.
	verdicts map[manifest.ID]compare.Difference
	// oldestCreated has, for each commit, when the oldest of its new objects was created in the cluster.
	oldestCreated map[*Commit]time.Time
	// keptOperations are the commits that have a Helm operation whose release stays as it is.
	keptOperations map[*Commit]bool
	left           []Left
}

func newReviser(comparison *live.Comparison, chains []chain, options Options) *reviser {
	r := &reviser{
		Options: options, comparison: comparison, chains: chains,
		verdicts:       map[manifest.ID]compare.Difference{},
		oldestCreated:  map[*Commit]time.Time{},
		keptOperations: map[*Commit]bool{},
	}
	for _, d := range comparison.Verdicts {
		r.verdicts[objects.Key(d.ID)] = d
	}
	for _, c := range chains {
		theirs := r.verdicts[objects.Key(c.id())].Theirs
		if theirs == nil || theirs.Live == nil || theirs.Live.Created == 0 {
			continue
		}
		created := time.Unix(theirs.Live.Created, 0)
		for _, e := range c {
			if oldest, known := r.oldestCreated[e.commit]; !e.hasBefore() && (!known || created.Before(oldest)) {
				r.oldestCreated[e.commit] = created
			}
		}
	}
	return r
}

// reviseAll replaces the comparison's result. An object with no verdict is among its Failures.
func (r *reviser) reviseAll(ctx context.Context) error {
	c := r.comparison
	c.Result, c.Selected = compare.Result{}, nil
	// A list that was needed only to find extra objects is not needed here.
	c.Failures = slices.DeleteFunc(c.Failures, func(f live.Failure) bool { return len(f.Objects) == 0 })
	if err := r.reviseReleases(ctx); err != nil {
		return err
	}
	for _, chain := range r.chains {
		verdict, found := r.verdicts[objects.Key(chain.id())]
		if found && !helm.IsRelease(chain.id()) && !helm.IsRecord(chain.id()) {
			r.revise(chain, verdict)
		}
	}
	c.Sort()
	return nil
}

func (r *reviser) revise(all chain, verdict compare.Difference) {
	if verdict.State == compare.Unverified && (verdict.Cause != "" || verdict.Theirs == nil) {
		r.leave(all[0], "it cannot be compared with the cluster; --var gives the variables in its name or namespace")
		r.comparison.Add(verdict)
		return
	}
	current := currentContent(verdict)
	usable, others := all.cutAtOtherVersion()
	for _, e := range others {
		r.leave(e, "its document had another API version before; use backflow restore --at")
	}
	if current.Value != nil {
		usable = r.cutAtSparedCreation(usable)
	}
	if len(usable) == 0 {
		return
	}
	var changes []revert.Change
	for _, e := range usable {
		changes = append(changes, revert.Change{Before: contentOf(e.before), After: contentOf(e.after)})
	}
	options := r.revertOptions(all.reference(), verdict.Theirs)
	wanted, conflicts := revert.Object(current, changes, options)
	for _, conflict := range conflicts {
		r.leave(usable[conflict.Change], reasonOf(conflict.Cause), conflict.Fields...)
	}
	revised := r.add(all.reference(), wanted, verdict)
	isIgnored := revised.State == compare.Unchanged && len(revised.Left) == 0 && wanted.Value != nil
	if isIgnored && manifest.Difference(current.Value, wanted.Value, options.Schema) != "" {
		r.leave(usable[0], "the fields that it changed are now ignored, or set by an autoscaler")
	}
}

// currentContent returns the live object, spelled as its latest version is. It has no content if there is no object.
func currentContent(verdict compare.Difference) objects.Content {
	if verdict.State == compare.Missing {
		return objects.Content{}
	}
	latest := contentOf(verdict.Ours)
	// It has no Template, because what a cluster holds is plain text.
	current := objects.Content{
		Value: verdict.Contents.Respelled, Sealed: latest.Sealed, WithheldAnnotations: latest.WithheldAnnotations,
	}
	if verdict.State != compare.Changed {
		current.Value = verdict.Wanted()
	}
	return current
}

// cutAtSparedCreation drops a creation whose object must not be deleted, and the edits before it.
func (r *reviser) cutAtSparedCreation(c chain) chain {
	for i, e := range c {
		if e.hasBefore() {
			continue
		}
		reason := r.whyNotDeleted(e)
		if reason == "" && r.keptOperations[e.commit] {
			reason = "it came with a Helm release that stays"
		}
		if reason != "" {
			r.leave(e, reason)
			return c[:i]
		}
	}
	return c
}

func (r *reviser) whyNotDeleted(creation edit) string {
	commit := creation.commit
	oldest, known := r.oldestCreated[commit]
	if !known {
		return "there is no telling whether the commit created it"
	}
	return commit.creations.whySpared(oldest)
}

func (r *reviser) revertOptions(reference, theirs *objects.Object) revert.Options {
	options := revert.Options{Overwrite: r.Overwrite, Sensitive: reference.Sensitive}
	if theirs == nil || theirs.Raw == nil {
		return options
	}
	options.Schema = theirs.Live.Schema
	for _, entry := range theirs.Raw.GetManagedFields() {
		var owned manifest.Fields
		if entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &owned) == nil {
			options.Managed = options.Managed.Union(owned)
		}
	}
	return options
}

// add compares what an object is to become with the live object of its first verdict, and counts the result.
func (r *reviser) add(reference *objects.Object, wanted objects.Content, first compare.Difference) compare.Difference {
	revised := compare.Difference{ID: first.ID, State: compare.Unchanged}
	if wanted.Value == nil && first.State == compare.Missing {
		r.comparison.Add(revised)
		return revised
	}
	var ours []*objects.Object
	if wanted.Value != nil {
		ours = append(ours, reference.WithContent(wanted))
	}
	options := compare.Options{Ignore: r.comparison.Ignore, KeepVariables: true, ControllerFields: r.ControllerFields}
	for d := range compare.Sets(ours, appendVersion(nil, first.Theirs), options) {
		revised = d
	}
	revised.Sensitive = revised.Sensitive || first.Sensitive || reference.Sensitive
	r.comparison.Add(revised)
	r.comparison.Selected = append(r.comparison.Selected, ours...)
	return revised
}

func (r *reviser) leave(e edit, reason string, fields ...string) {
	r.left = append(r.left, Left{ID: e.latest().ID, Commit: e.commit.Hash, Fields: fields, Reason: reason})
}

func reasonOf(cause revert.Cause) string {
	switch cause {
	case revert.HasVariable:
		return "Git has a Flux variable there; pass --var, or --no-vars if it is plain text"
	case revert.DeletedSince:
		return "it has been deleted since"
	case revert.EditedSince:
		return "it has been edited since it was created; --overwrite deletes it anyway"
	case revert.ExistsAgain:
		return "it exists again, and differs from the one that was deleted; --overwrite makes it as that was"
	}
	return "changed again since; --overwrite takes back the later change too"
}
