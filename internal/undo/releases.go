package undo

import (
	"context"
	"reflect"
	"slices"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// isRevisionSecret reports whether an object is one of the Secrets in which Helm keeps a release. An operation changes
// several, perhaps in several commits, so taking back one commit could leave two revisions deployed, or none.
func isRevisionSecret(id manifest.ID) bool {
	_, _, hasName := helm.ParseSecretName(id.Name)
	return hasName && id.Group == "" && id.Kind == "Secret"
}

// reviseReleases takes each Helm release back to its earlier record, as helm rollback would.
func (r *reviser) reviseReleases(ctx context.Context) error {
	for _, releases := range r.chains {
		id := releases.id()
		if !helm.IsRelease(id) {
			continue
		}
		isTakenBack := false
		if verdict, found := r.verdicts[objects.Key(id)]; found {
			var err error
			if isTakenBack, err = r.reviseRelease(ctx, releases, verdict); err != nil {
				return err
			}
		}
		for _, e := range releases {
			r.keptOperations[e.commit] = r.keptOperations[e.commit] || !isTakenBack
		}
	}
	return nil
}

// reviseRelease reports false if a release stays as a later operation left it, or must not be deleted.
func (r *reviser) reviseRelease(ctx context.Context, releases chain, first compare.Difference) (bool, error) {
	oldest := releases.oldest()
	record := r.recordBefore(oldest)
	revised, err := r.comparison.ReviseRelease(ctx, first.ID, oldest.before, record)
	if err != nil {
		return false, err
	}
	if revised.State != compare.Unchanged {
		reason := whyReleaseStays(releases, first.State)
		if reason == "" && !oldest.hasBefore() {
			reason = r.whyNotDeleted(oldest)
		}
		if reason != "" {
			r.leave(releases[0], reason)
			return false, nil
		}
		if oldest.hasBefore() && record == nil {
			r.leave(releases[0], "Git has no earlier record of it, as that takes a target with encryption; "+
				"helm rollback takes back the whole release")
			// Its objects still go back to what they were before the operation.
			return true, nil
		}
	}
	r.comparison.Add(revised)
	r.comparison.Selected = appendVersion(r.comparison.Selected, revised.Ours)
	return true, nil
}

// whyReleaseStays returns why a release's operations are not taken back, or "". A record is one value: without a later
// operation's part of it, it would describe objects that the cluster never had. State is that of the latest version.
func whyReleaseStays(releases chain, state compare.State) string {
	const stays = ", so Helm's record stays, and its next upgrade will not know of this undo; " +
		"helm rollback or backflow restore --at takes back the whole release"
	asLeft := compare.Unchanged
	if releases[0].after == nil {
		asLeft = compare.Missing
	}
	if state != asLeft {
		return "Helm has changed the release since" + stays
	}
	for i, older := range releases[1:] {
		if !reflect.DeepEqual(contentOf(older.after).Value, contentOf(releases[i].before).Value) {
			return "somebody else changed the release in between" + stays
		}
	}
	return ""
}

// recordBefore returns a release's record before an edit, or nil if there was none or it is not mirrored.
func (r *reviser) recordBefore(e edit) *objects.Object {
	id := e.latest().ID
	for _, records := range r.chains {
		if !helm.IsRecord(records.id()) || records.id().Namespace != id.Namespace || records.id().Name != id.Name {
			continue
		}
		if at := slices.IndexFunc(records, func(other edit) bool { return other.commit == e.commit }); at >= 0 {
			return records[at].before
		}
	}
	return nil
}
