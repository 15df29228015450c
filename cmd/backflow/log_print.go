package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
)

type logEntry struct {
	Commit    string      `json:"commit"`
	Author    string      `json:"author"`
	Email     string      `json:"email"`
	Time      time.Time   `json:"time"`
	Committed time.Time   `json:"committed"`
	Cluster   string      `json:"cluster,omitempty"`
	Message   string      `json:"message"`
	Changes   []logChange `json:"changes"`
}

type logChange struct {
	Action history.Action `json:"action"`
	objectJSON
	File      string `json:"file"`
	MovedFrom string `json:"movedFrom,omitempty"`
	Diff      string `json:"diff,omitempty"`

	id manifest.ID
}

func (f *logFlags) describe(e history.Entry) (logEntry, error) {
	entry := logEntry{e.Hash.String(), e.Author.Name, e.Author.Email, e.Authored, e.Committed, e.Cluster(), strings.TrimSpace(e.Message), nil}
	for _, c := range e.Changes {
		v := c.Object()
		change := logChange{Action: c.Action, objectJSON: objectOf(v.ID), File: v.Place(), id: v.ID}
		if c.Before != nil && c.Before.Place() != v.Place() {
			change.MovedFrom = c.Before.Place()
		}
		if f.patch && c.Action != history.Moved && c.Action != history.Unreadable {
			before, after, err := f.viewer.View(c.Before, c.After)
			if err != nil {
				return entry, fmt.Errorf("commit %.10s: %w", e.Hash, err)
			}
			from, old := diffSide(c.Before, before)
			to, next := diffSide(c.After, after)
			change.Diff = unified(from, to, old, next)
		}
		entry.Changes = append(entry.Changes, change)
	}
	return entry, nil
}

func diffSide(v *history.Version, content manifest.Map) (label, text string) {
	if v == nil {
		return "/dev/null", ""
	}
	return v.Place(), manifest.Encode(content)
}

func (f *logFlags) print(e logEntry, first bool) {
	if !first {
		f.out.line(0, "")
	}
	heading := fmt.Sprintf("%.10s  %s  %s <%s>", e.Commit, e.Time.Format(time.DateTime+" -0700"), e.Author, e.Email)
	if e.Cluster != "" {
		heading += "  on " + e.Cluster
	}
	subject, _, _ := strings.Cut(e.Message, "\n")
	f.out.line(yellow, "%s", heading)
	f.out.line(0, "    %s", strings.TrimSpace(subject))
	colours := map[history.Action]int{history.Created: green, history.Deleted: red, history.Unreadable: red}
	for _, c := range e.Changes {
		place := c.File
		if c.MovedFrom != "" {
			place = c.MovedFrom + " -> " + place
		}
		f.out.line(colours[c.Action], "  %s %s  %s", c.Action, c.id, place)
		if c.Diff != "" {
			f.out.diff(c.Diff)
		} else if f.patch && c.Action == history.Changed {
			f.out.line(0, "    Only its encrypted or masked part differs.")
		}
	}
}
