package view

import (
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/internal/destination"
)

// RestoreCheck says what would fail in a restore.
type RestoreCheck struct {
	Commit string `json:"commit"`
	// Server and Context are as in Restore.
	Server  string `json:"server"`
	Context string `json:"context,omitempty"`
	// Problems would make the restore fail, or leave an object that does not work.
	Problems []Finding `json:"problems"`
	// Unchecked cannot be known before something is written.
	Unchecked []Finding `json:"unchecked"`
	// Steps counts the objects that would be written or deleted, apart from those that cannot be read.
	Steps     int `json:"steps"`
	Unchanged int `json:"unchanged"`
	// Skipped differ, and would be left as they are.
	Skipped []Skipped `json:"skipped,omitempty"`
	// Warnings say which maps and patches matched nothing.
	Warnings []string `json:"warnings,omitempty"`
}

// Finding is one thing that a check says of some objects.
type Finding struct {
	Cause   restore.Cause `json:"cause"`
	Message string        `json:"message"`
	Objects []Object      `json:"objects"`
}

// NewRestoreCheck describes the report on a comparison.
func NewRestoreCheck(
	commit git.Hash, cluster destination.Cluster, comparison *live.Comparison, report restore.Report,
) RestoreCheck {
	return RestoreCheck{
		Commit:    commit.String(),
		Server:    cluster.URL,
		Context:   cluster.Name,
		Problems:  newFindings(report.Problems),
		Unchecked: newFindings(report.Unchecked),
		Steps:     report.Steps,
		Unchanged: comparison.Unchanged,
		Skipped:   NewOmissions(&comparison.Result, nil, report.Skipped).Skipped,
	}
}

func newFindings(findings []restore.Finding) []Finding {
	views := []Finding{}
	for _, finding := range findings {
		view := Finding{Cause: finding.Cause, Message: finding.Message, Objects: []Object{}}
		for _, id := range finding.Objects {
			view.Objects = append(view.Objects, newObject(id))
		}
		views = append(views, view)
	}
	return views
}

// CountObjects returns how many different objects some findings name.
func CountObjects(findings []Finding) int {
	named := map[Object]bool{}
	for _, finding := range findings {
		for _, object := range finding.Objects {
			named[object] = true
		}
	}
	return len(named)
}
