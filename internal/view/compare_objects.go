package view

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/describe"
	"github.com/backflow-hub/backflow/internal/inventory"
)

const (
	tooLargeToCompareNote = "The object is larger than 4 MiB, so it is not shown. Use backflow diff."
	// summaryColumns is the most room for what differs, in words.
	summaryColumns = 120
)

// objectComparer compares the objects of some clusters, for one request. It keeps the first error.
type objectComparer struct {
	ctx         context.Context
	comparer    *inventory.Comparer
	isSensitive func(schema.GroupKind) bool
	err         error
}

func newObjectComparer(ctx context.Context, cache *Holdings, all []*holding) *objectComparer {
	return &objectComparer{ctx: ctx, comparer: cache.NewComparer(), isSensitive: sensitiveKinds(all)}
}

// state compares two objects, of which either or both may be absent.
func (c *objectComparer) state(ours, theirs *held) compare.State {
	c.err = cmp.Or(c.err, c.ctx.Err())
	switch {
	case c.err != nil, ours == nil && theirs == nil:
		return compare.Unchanged
	case theirs == nil:
		return compare.Missing
	case ours == nil:
		return compare.Extra
	}
	state, err := c.comparer.State(ours.Located, theirs.Located)
	c.err = err
	return state
}

// explain returns what leads from one object to another, in words and as a diff. One of the two may be absent. The
// labels name the sides.
func (c *objectComparer) explain(ours, theirs *held, ourLabel, theirLabel string) (summary string, _ TextDiff) {
	if c.err = cmp.Or(c.err, c.ctx.Err()); c.err != nil {
		return "", TextDiff{}
	}
	var d compare.Difference
	if d, c.err = c.comparer.Difference(ours.located(), theirs.located()); c.err != nil {
		return "", TextDiff{}
	}
	if d.State == compare.Unverified {
		if d.Cause != "" {
			return "", TextDiff{Note: "It is not compared, because " + d.Cause + "."}
		}
		return "", TextDiff{Note: "Its encrypted values cannot be compared. Nothing else differs."}
	}
	d.Sensitive = d.Sensitive || c.isSensitive(objects.KindOf(d.ID))
	before, after := d.Sides(false)
	if max(len(before), len(after)) > maxObjectBytes {
		return "", TextDiff{Note: tooLargeToCompareNote}
	}
	diff := TextDiff{
		Unified: unifiedDiff(objectSide(ourLabel, d.ID, before), objectSide(theirLabel, d.ID, after)),
		Before:  before,
		After:   after,
		Masked:  d.Sensitive,
	}
	switch shown := cutText(diff.Unified); {
	case shown != diff.Unified:
		diff.Unified, diff.Note = shown, "The diff is cut. Use backflow diff to see all of it."
	case d.HasCiphertext:
		diff.Note = "Its encrypted values cannot be compared, and may differ too."
	}
	if d.State == compare.Changed {
		summary = describe.Update{
			ID: d.ID, Before: d.Contents.Ours, After: d.Contents.Respelled, Sensitive: d.Sensitive,
		}.Details(summaryColumns)
	}
	return summary, diff
}

// verdict is an object that is not the same on two sides.
type verdict struct {
	id    manifest.ID
	state CompareState
	// doubt says why one of the sides is not known.
	doubt string
}

func (v verdict) order() []string {
	return append([]string{strconv.Itoa(slices.Index(compareStates(), v.state))}, objectOrder(v.id)...)
}

// compareHoldings returns a page of how two sides differ. It leaves the sides and the progress to its caller.
func compareHoldings(c *objectComparer, here, there *holding, query CompareQuery) (Comparison, error) {
	both := []*holding{here, there}
	var leftOut unseen
	byState := map[CompareState][]verdict{}
	same, encrypted := 0, 0
	for _, id := range selectObjects(both, query.ObjectFilter) {
		// At two times, a reader sees the same of one cluster.
		blind := slices.IndexFunc(both, func(h *holding) bool { return !h.covers(id) })
		if blind >= 0 && here.cluster != there.cluster {
			leftOut.add(both[blind].cluster, id)
			continue
		}
		ours, theirs := here.objects[id], there.objects[id]
		v := verdict{id: id, state: NotCompared, doubt: cmp.Or(here.doubt(id), there.doubt(id))}
		if v.doubt == "" {
			state := c.state(ours, theirs)
			if state == compare.Unchanged {
				same++
				continue
			}
			v.state = compareStateOf(state)
			if ours != nil && theirs != nil && (ours.Encrypted || theirs.Encrypted) {
				encrypted++
			}
		}
		byState[v.state] = append(byState[v.state], v)
	}

	var listed []verdict
	for _, state := range compareStates() {
		if query.State == "" || query.State == state {
			listed = append(listed, byState[state]...)
		}
	}
	page, next, err := pageAfter(listed, verdict.order, query.Cursor, cmp.Or(query.Limit, DefaultObjects))
	result := Comparison{
		Counts: CompareCounts{
			Different:   len(byState[Different]),
			OnlyHere:    len(byState[OnlyHere]),
			OnlyThere:   len(byState[OnlyThere]),
			NotCompared: len(byState[NotCompared]),
			Same:        same,
		},
		Items: []ComparedObject{},
		Next:  next,
		Notes: slices.Concat(leftOut.notes(), unreadableNotes(both), encryptedNotes(encrypted)),
	}
	for _, v := range page {
		ours, theirs := here.objects[v.id], there.objects[v.id]
		item := ComparedObject{
			Object: newObject(cmp.Or(ours, theirs).ID),
			State:  v.state,
			Diff:   TextDiff{Note: v.doubt},
			Here:   ours.link(),
			There:  theirs.link(),
		}
		if v.doubt == "" {
			item.Summary, item.Diff = c.explain(ours, theirs, query.Here.label(here), query.There.label(there))
		}
		result.Items = append(result.Items, item)
	}
	return result, cmp.Or(err, c.err)
}

func compareStateOf(state compare.State) CompareState {
	switch state {
	case compare.Changed:
		return Different
	case compare.Missing:
		return OnlyHere
	case compare.Extra:
		return OnlyThere
	}
	return NotCompared
}

// label names a side in the header of a diff.
func (s Side) label(h *holding) string {
	switch {
	case s.Commit != "":
		return h.cluster + "@" + s.Commit[:min(len(s.Commit), 7)]
	case !s.Time.IsZero():
		return h.cluster + "@" + s.Time.UTC().Format(time.RFC3339)
	}
	return h.cluster
}
