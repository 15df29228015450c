package scan

import (
	"cmp"
	"context"
	"slices"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy"
)

// version is all that a check sees of an object itself.
type version struct {
	digest digest
	// namespace may be one that the document does not state.
	namespace string
	sensitive bool
}

// verdict is what the checks say of a version of an object. It holds wherever the lookups have the same answers, and
// never changes.
type verdict struct {
	version  version
	findings []policy.Finding
	lookups  []lookup
}

// judged is an object with its verdict.
type judged struct {
	entry *entry
	*verdict
}

func (v *view) versionOf(e *entry) version {
	return version{digest: e.digest, namespace: e.id.Namespace, sensitive: v.index.isSensitive(e)}
}

// judgeAll returns the verdicts of some objects, in their order. One that the folder lacks has none, and neither has
// one that no check applies to. Earlier verdicts are used again where they still hold.
func (v *view) judgeAll(ctx context.Context, ids []manifest.ID, earlier *verdictSet) ([][]judged, error) {
	scanner := v.index.scanner
	all := make([][]judged, len(ids))
	err := scanner.forEach(ctx, len(ids), func(i int) error {
		for _, e := range v.index.find(ids[i]) {
			if !isServed(e.id) || !scanner.checks.AppliesTo(e.id) {
				continue
			}
			found, err := v.verdictOf(ctx, e, earlier.byKey[ids[i]])
			if err != nil {
				return err
			}
			all[i] = append(all[i], judged{e, found})
		}
		return nil
	})
	return all, err
}

func (v *view) verdictOf(ctx context.Context, e *entry, earlier []judged) (*verdict, error) {
	current, shared := v.versionOf(e), v.index.scanner.verdicts
	for _, known := range earlier {
		if known.version == current && v.agreesWith(known.verdict) {
			return known.verdict, nil
		}
	}
	if known := shared.get(current); known != nil && v.agreesWith(known) {
		return known, nil
	}
	o, _, err := v.decode(e)
	if err != nil {
		return nil, err
	}
	r := &recorder{view: v}
	found := &verdict{version: current, findings: runChecks(ctx, v.index.scanner.checks, o, r)}
	if err := cmp.Or(r.err, ctx.Err()); err != nil {
		return nil, err
	}
	for q, a := range r.lookups {
		found.lookups = append(found.lookups, lookup{q, a})
	}
	shared.put(current, found, 1)
	return found, nil
}

// agreesWith reports whether a verdict's lookups have the same answers here.
func (v *view) agreesWith(known *verdict) bool {
	return !slices.ContainsFunc(known.lookups, func(l lookup) bool { return v.ask(l.question).answer != l.answer })
}

// runChecks takes nil for an object that cannot be decoded.
func runChecks(ctx context.Context, checks policy.Checks, o *policy.Object, r *recorder) (findings []policy.Finding) {
	if o == nil {
		return []policy.Finding{{Result: policy.Unknown, Message: "its document cannot be decoded"}}
	}
	// An odd object must cost only itself. What a panic says may quote a value, so it is dropped.
	defer func() {
		if recover() != nil {
			findings = []policy.Finding{{Result: policy.Unknown, Message: "a check crashed on this object"}}
		}
	}()
	return checks.Judge(ctx, o, r)
}

// decode also returns the length of the document. The object is nil if that cannot be decoded. An error is one of the
// repository.
func (v *view) decode(e *entry) (*policy.Object, int, error) {
	text, err := v.index.textOf(v.clone, e)
	if err != nil {
		return nil, 0, err
	}
	document := folder.Document{ID: e.id, Text: text}
	o, _ := policy.Read(&objects.Object{Document: document, Sensitive: v.index.isSensitive(e)})
	return o, len(text), nil
}

// decodeShared is for an object that was looked up, as many others will do too.
func (v *view) decodeShared(e *entry) (*policy.Object, error) {
	key, shared := v.versionOf(e), v.index.scanner.decoded
	if o := shared.get(key); o != nil {
		return o, nil
	}
	o, size, err := v.decode(e)
	if o != nil {
		shared.put(key, o, size)
	}
	return o, err
}
