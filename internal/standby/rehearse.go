package standby

import (
	"context"
	"errors"
	"fmt"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// Rehearse finds what a restore of a snapshot would fail on, as backflow restore --check does. It sends only reads and
// dry runs. Of the result it sets Failures and Notes.
func Rehearse(ctx context.Context, cluster *live.Cluster, snapshot *Snapshot, settings Settings) (result Result) {
	comparison, view, err := Request{Cluster: cluster, Snapshot: snapshot, Settings: settings}.compare(ctx)
	if err != nil {
		return result.failed(err)
	}
	for _, failure := range comparison.Failures {
		if IsUnreachable(failure.Err) {
			return result.failed(failure.Err)
		}
	}
	report, err := restore.Check(ctx, comparison, restore.Options{})
	if err != nil {
		return result.failed(err)
	}
	for _, problem := range report.Problems {
		result.Failures = append(result.Failures, errors.New(describe(problem)))
	}
	result.Notes = view.notes
	for _, unchecked := range report.Unchecked {
		result.Notes = append(result.Notes, "Not checked: "+describe(unchecked))
	}
	return result
}

func describe(finding restore.Finding) string {
	if len(finding.Objects) == 0 {
		return finding.Message
	}
	var names []string
	for _, id := range finding.Objects {
		names = append(names, id.String())
	}
	return fmt.Sprintf("%s: %s", phrase.Abridge(names, 1), finding.Message)
}
