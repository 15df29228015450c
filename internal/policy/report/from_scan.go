package report

import (
	"time"

	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/scan"
)

// FromScan returns the report of a cluster's folder, with the exceptions that hold at a time.
func FromScan(result scan.Result, cluster string, exceptions policy.Exceptions, now time.Time) Report {
	converted := Report{Cluster: cluster, Passed: result.Passed, Entries: make([]Entry, len(result.Findings))}
	for i, finding := range result.Findings {
		entry := Entry{
			Finding: finding.Finding, Object: finding.Object, File: finding.File, Kustomization: finding.Kustomization,
			Exception: exceptions.Covering(cluster, finding.Object, finding.Finding, now),
		}
		switch origin := finding.Origin; origin.State {
		case scan.Found:
			entry.Origin = &Origin{
				Commit: origin.Commit.String(), Author: origin.Author.Name, Email: origin.Author.Email,
				Time: origin.Time, Changed: origin.Changed,
			}
		case scan.Searching:
			entry.NoOrigin = "the history is still being searched"
		case scan.CutShort:
			entry.NoOrigin = "it is older than the history that has been fetched"
		case scan.NoCommit:
		}
		converted.Entries[i] = entry
	}
	return converted
}
