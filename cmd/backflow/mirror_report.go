package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/standalone"
	"github.com/backflow-hub/backflow/internal/escape"
)

// mirrorJSON counts from the start of the run.
type mirrorJSON struct {
	Cluster  string   `json:"cluster"`
	Branch   string   `json:"branch"`
	Path     string   `json:"path"`
	Commit   string   `json:"commit,omitempty"`
	Objects  int      `json:"objects"`
	Commits  int      `json:"commits"`
	Created  int      `json:"created"`
	Updated  int      `json:"updated"`
	Deleted  int      `json:"deleted"`
	Retained int      `json:"retained"`
	LeftOut  []string `json:"leftOut,omitempty"`
	// These hold causes, by type and by object.
	Unread  map[string]string `json:"unread,omitempty"`
	Skipped map[string]string `json:"skipped,omitempty"`
}

// mirrorReport prints each thing once, however often it is told.
type mirrorReport struct {
	flags   *mirrorFlags
	started bool
	written commit.Tally
	trouble string
}

func (p *mirrorReport) describe(r standalone.Result) mirrorJSON {
	s := mirrorJSON{Cluster: p.flags.Cluster, Branch: p.flags.Branch, Path: p.flags.Path, Objects: r.Objects, Retained: r.Retained, LeftOut: r.LeftOut,
		Commits: r.Written.Commits, Created: r.Written.Created, Updated: r.Written.Updated, Deleted: r.Written.Deleted,
		Unread: map[string]string{}, Skipped: map[string]string{}}
	if !r.Commit.IsZero() {
		s.Commit = r.Commit.String()
	}
	for name, err := range r.Unread {
		s.Unread[name] = err.Error()
	}
	for id, err := range r.Skipped {
		s.Skipped[fmt.Sprint(id)] = err.Error()
	}
	return s
}

// print says what was written since it last did.
func (p *mirrorReport) print(r standalone.Result) error {
	first, last, s := !p.started, p.written, p.describe(r)
	if p.started, p.written = true, r.Written; !first && last == r.Written {
		return nil
	}
	if first {
		explainMirror(r)
	}
	if p.flags.out.isJSON() {
		return p.flags.out.writeJSON(s)
	}
	changes := "nothing changed"
	if s.Commits > last.Commits {
		changes = fmt.Sprintf("%d added, %d changed, %d removed, in %d commit(s)", s.Created-last.Created, s.Updated-last.Updated, s.Deleted-last.Deleted, s.Commits-last.Commits)
	}
	p.flags.out.line(0, "Mirrored %d object(s) of %s to %s: %s.", s.Objects, s.Cluster, strings.TrimSuffix(fmt.Sprintf("%s@%.7s", s.Branch, s.Commit), "@"), changes)
	return nil
}

func explainMirror(r standalone.Result) {
	if len(r.LeftOut) > 0 {
		note("Left out %s; give --age-recipient to mirror them encrypted.", strings.Join(r.LeftOut, ", "))
	}
	if r.Unidentified && r.Written.Updated > 0 {
		note("Warning: changed %d document(s) without knowing that the folder is this cluster's, "+
			"because the Namespace kube-system cannot be read.", r.Written.Updated)
	}
	if r.Unproven && r.Unidentified {
		note("Kept %d document(s) with no object, because the Namespace kube-system cannot be read.", r.Retained)
	} else if r.Unproven {
		note("Kept %d document(s) with no object, because nothing shows that the folder is this cluster's; --adopt removes them.", r.Retained)
	} else if r.Retained > 0 {
		note("Kept %d document(s) with no object.", r.Retained)
	}
	if len(r.Problems) > 0 {
		note("Left %d unreadable document(s) alone, such as %s", len(r.Problems), escape.Message(r.Problems[0]))
	}
}

// shortfall is one line on all that is not mirrored, or empty.
func (s mirrorJSON) shortfall() string {
	var parts []string
	if types := slices.Sorted(maps.Keys(s.Unread)); len(types) > 0 {
		parts = append(parts, fmt.Sprintf("cannot list and watch %s (%s)", strings.Join(types, ", "), s.Unread[types[0]]))
	}
	if objects := slices.Sorted(maps.Keys(s.Skipped)); len(objects) > 0 {
		parts = append(parts, fmt.Sprintf("skipped %d object(s), such as %s: %s", len(objects), objects[0], s.Skipped[objects[0]]))
	}
	return escape.Message(strings.Join(parts, "; "))
}

func (p *mirrorReport) progress(r standalone.Result) {
	_ = p.print(r)
	trouble := p.describe(r).shortfall()
	if err := errors.Join(r.Err, r.Refusal); err != nil {
		trouble = escape.Message("cannot write; changes stay queued: " + err.Error())
	}
	if trouble != p.trouble && trouble == "" {
		note("All is being mirrored again.")
	} else if trouble != p.trouble {
		note("Warning: %s", trouble)
	}
	p.trouble = trouble
}

func (p *mirrorReport) finish(r standalone.Result) error {
	if err := p.print(r); err != nil {
		return err
	}
	if shortfall := p.describe(r).shortfall(); shortfall != "" {
		return errors.New("the mirror is incomplete: " + shortfall)
	}
	return nil
}
