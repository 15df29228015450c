package mirror

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/standalone"
	"github.com/backflow-hub/backflow/internal/escape"
)

// Report is what a run has done since it started. Its JSON tags are the format of backflow mirror --output json.
type Report struct {
	Cluster  string `json:"cluster"`
	Branch   string `json:"branch"`
	Path     string `json:"path"`
	Commit   string `json:"commit,omitempty"`
	Objects  int    `json:"objects"`
	Commits  int    `json:"commits"`
	Created  int    `json:"created"`
	Updated  int    `json:"updated"`
	Deleted  int    `json:"deleted"`
	Retained int    `json:"retained"`
	// LeftOut are the sensitive types that were not mirrored, because there is no key to encrypt them to.
	LeftOut []string `json:"leftOut,omitempty"`
	// ValuesLeftOut is true if Helm releases were mirrored without their values and records, for the same reason.
	ValuesLeftOut bool `json:"valuesLeftOut,omitempty"`
	// ForbiddenNamespaces were mirrored without their Namespace objects, which the user may not get.
	ForbiddenNamespaces []string `json:"forbiddenNamespaces,omitempty"`
	// Unread has the cause for each type that cannot be read.
	Unread map[string]string `json:"unread,omitempty"`
	// Skipped has the cause for each object that cannot be written.
	Skipped map[string]string `json:"skipped,omitempty"`
}

// NewReport describes the result of a run with those options.
func NewReport(options standalone.Options, result standalone.Result) Report {
	report := Report{
		Cluster:  options.Cluster,
		Branch:   options.Branch,
		Path:     options.Path,
		Objects:  result.Objects,
		Commits:  result.Written.Commits,
		Created:  result.Written.Created,
		Updated:  result.Written.Updated,
		Deleted:  result.Written.Deleted,
		Retained: result.Retained,
		LeftOut:  result.LeftOut,
		Unread:   map[string]string{},
		Skipped:  map[string]string{},
	}
	report.ValuesLeftOut = result.ValuesLeftOut
	report.ForbiddenNamespaces = result.ForbiddenNamespaces
	if !result.Commit.IsZero() {
		report.Commit = result.Commit.String()
	}
	for name, err := range result.Unread {
		report.Unread[name] = err.Error()
	}
	for id, err := range result.Skipped {
		report.Skipped[id.String()] = err.Error()
	}
	return report
}

// Omissions says in one line which types and objects should be mirrored and are not. It is empty if there are none.
func (r Report) Omissions() string {
	var clauses []string
	if len(r.Unread) > 0 {
		types := slices.Sorted(maps.Keys(r.Unread))
		clauses = append(clauses,
			fmt.Sprintf("cannot list and watch %s (%s)", strings.Join(types, ", "), r.Unread[types[0]]))
	}
	if len(r.Skipped) > 0 {
		first := slices.Min(slices.Collect(maps.Keys(r.Skipped)))
		clauses = append(clauses,
			fmt.Sprintf("skipped %d object(s), such as %s: %s", len(r.Skipped), first, r.Skipped[first]))
	}
	return escape.Message(strings.Join(clauses, "; "))
}

// Warning says in one line what is wrong with a run that goes on. It is empty if nothing is.
func Warning(options standalone.Options, result standalone.Result) string {
	if err := errors.Join(result.Err, result.Refusal); err != nil {
		return escape.Message("cannot write; changes stay queued: " + err.Error())
	}
	return NewReport(options, result).Omissions()
}

// SnapshotNotes returns sentences about what the first snapshot left out or left alone on purpose.
func SnapshotNotes(result standalone.Result) []string {
	var notes []string
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }

	if len(result.LeftOut) > 0 {
		add("Left out %s; give --age-recipient to mirror them encrypted.", strings.Join(result.LeftOut, ", "))
	}
	if result.ValuesLeftOut {
		add("Left out the values and records of Helm releases, so they cannot be restored; " +
			"give --age-recipient to mirror them encrypted.")
	}
	if len(result.ForbiddenNamespaces) > 0 {
		add("Left out the Namespace %s itself, with its labels, because you may not get it.",
			strings.Join(result.ForbiddenNamespaces, ", "))
	}
	if result.Unidentified && result.Written.Updated > 0 {
		add("Warning: changed %d document(s) without knowing that the folder is this cluster's, "+
			"because the Namespace kube-system cannot be read.", result.Written.Updated)
	}
	switch {
	case result.Unproven && result.Unidentified:
		add("Kept %d document(s) with no object, because the Namespace kube-system cannot be read.", result.Retained)
	case result.Unproven:
		add("Kept %d document(s) with no object, because nothing shows that the folder is this cluster's; "+
			"--adopt removes them.", result.Retained)
	case result.Retained > 0:
		add("Kept %d document(s) with no object.", result.Retained)
	}
	if len(result.Problems) > 0 {
		add("Left %d unreadable document(s) alone, such as %s",
			len(result.Problems), escape.Message(result.Problems[0]))
	}
	return notes
}
