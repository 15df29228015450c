package scan

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy"
)

// Result is what the checks say of a folder at a commit.
type Result struct {
	Commit git.Hash
	// Objects counts all that the folder has, Judged those that a check applies to, and Passed those of them that have
	// no finding.
	Objects, Judged, Passed int
	// Findings are sorted by object. Those of files that cannot be read come first.
	Findings []Finding
}

// Finding is a rule that an object breaks, a check that could not run, or a file that cannot be read. The last is
// Unknown, and has neither an Object nor a Check.
type Finding struct {
	policy.Finding
	// Object has the version that its document states.
	Object manifest.ID
	// File is from the root of the repository. Line is where the document starts, or 0 if that is not known.
	File string
	Line int
	// Kustomization is the file of the build that gave the object, if one did.
	Kustomization string
	Origin        Origin
}

// Key identifies a finding in its folder from one commit to the next, wherever the object's document moves. Findings
// share it only if the folder defines an object twice.
func (f Finding) Key() string {
	if f.Object == (manifest.ID{}) {
		return f.File + "\x00" + f.Subject
	}
	id := f.Object
	return strings.Join([]string{id.Group, id.Kind, id.Namespace, id.Name, f.Finding.Key()}, "\x00")
}

// LeavesOpen reports whether f is Unknown about an earlier finding, which has therefore not cleared.
func (f Finding) LeavesOpen(earlier Finding) bool {
	if f.Object == (manifest.ID{}) {
		return f.File == earlier.File || f.File == earlier.Kustomization
	}
	return objects.Key(f.Object) == objects.Key(earlier.Object) && f.Finding.LeavesOpen(earlier.Finding)
}

// Origin is the oldest commit since which a finding has held without a break.
type Origin struct {
	State OriginState
	// Commit is set for Found. For CutShort it is the oldest commit that is known to have the finding.
	Commit git.Hash
	// Author and Time are those of the change, and are set only for Found.
	Author git.Person
	Time   time.Time
	// Changed is the other object whose change brought the finding in, such as a referent that was deleted. It has no
	// version. It is zero if the commit changed the finding's own object.
	Changed manifest.ID
}

// OriginState says how much is known of an Origin.
type OriginState uint8

const (
	// NoCommit is for an Unknown finding, and for one that no commit shows by itself. That needs an answer of the
	// Source, or a state that was put together from several commits.
	NoCommit OriginState = iota
	// Searching means that Folder.Blame has not found the commit yet.
	Searching
	// Found means that the commit is known.
	Found
	// CutShort means that the finding is as old as the clone, which is shallow.
	CutShort
)

// Version stays the same for as long as Result and Lacking do, apart from the commit.
func (f *Folder) Version() int { return f.version }

// Result returns the findings of the last commit that was scanned. The caller may keep and change them.
func (f *Folder) Result() Result {
	result := Result{Commit: f.commit}
	for _, byName := range f.index.lists {
		for _, copies := range byName {
			result.Objects += len(copies)
		}
	}
	count := len(f.index.gaps)
	for _, judged := range f.verdicts.byKey {
		for _, one := range judged {
			result.Judged, count = result.Judged+1, count+len(one.findings)
			if len(one.findings) == 0 {
				result.Passed++
			}
		}
	}
	result.Findings = slices.Grow(result.Findings, count)
	for _, place := range slices.Sorted(maps.Keys(f.index.gaps)) {
		result.Findings = appendGaps(result.Findings, place, f.index.gaps[place])
	}
	for _, key := range slices.SortedFunc(maps.Keys(f.verdicts.byKey), compareIDs) {
		for _, one := range f.verdicts.byKey[key] {
			result.Findings = appendFindings(result.Findings, one, f.origins[key])
		}
	}
	return result
}

func appendFindings(findings []Finding, one judged, known origins) []Finding {
	e := one.entry
	for i, found := range one.findings {
		finding := Finding{Finding: found, Object: e.id, File: e.file, Line: e.line, Kustomization: e.kustomization}
		if found.Result == policy.Fail {
			finding.Origin = *known.of(&one.findings[i])
		}
		findings = append(findings, finding)
	}
	return findings
}

// appendGaps gives one finding for a file, however many of its documents are broken.
func appendGaps(findings []Finding, place string, gaps []gap) []Finding {
	at := slices.IndexFunc(gaps, func(g gap) bool { return g.reason != "" })
	if at < 0 {
		return findings
	}
	unknown := policy.Finding{Result: policy.Unknown, Message: gaps[at].reason}
	return append(findings, Finding{Finding: unknown, File: place})
}

func compareIDs(a, b manifest.ID) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group),
		cmp.Compare(a.Name, b.Name))
}

// Places yields each object of the folder, with its kustomization or else its file.
func (f *Folder) Places() iter.Seq2[manifest.ID, string] {
	return func(yield func(manifest.ID, string) bool) {
		for place, found := range f.index.places {
			for _, e := range found.entries {
				if !yield(e.id, place) {
					return
				}
			}
		}
	}
}

// Lacking returns the objects that checks looked for and the folder lacks, and that are worth asking the cluster for:
// those of mirrored types, and Namespaces. They are sorted, and have no version.
func (f *Folder) Lacking() (ids []manifest.ID) {
	for q := range f.verdicts.indirect {
		if q.verb == getObject && isWorthAsking(f.source, q.id) {
			ids = append(ids, q.id)
		}
	}
	slices.SortFunc(ids, compareIDs)
	return ids
}

// Unmirrored returns the kinds that checks looked for, and that the folder does not mirror in the namespace of the
// object that asked. They are sorted.
func (f *Folder) Unmirrored() []schema.GroupKind {
	kinds := map[schema.GroupKind]bool{}
	for q, known := range f.verdicts.indirect {
		if known.presence != policy.NotMirrored {
			continue
		}
		for asker := range f.verdicts.askedBy[q] {
			if q.id.Namespace == "" || q.id.Namespace == asker.Namespace {
				kinds[objects.KindOf(q.id)] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(kinds), func(a, b schema.GroupKind) int {
		return cmp.Compare(a.String(), b.String())
	})
}
