package restore

import (
	"fmt"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/internal/helm"
)

// maxRestoredRevisions is how many of its own revisions a restore leaves in a release's history. It is Helm's default
// for all revisions. A standby would otherwise gain a Secret with every upgrade.
const maxRestoredRevisions = 10

// releaseWrite is what a step does to the Secrets of a release, in this order.
type releaseWrite struct {
	// added is nil for a delete.
	added *helm.Record
	// restoredNumber is the number that the added revision has in Git.
	restoredNumber int
	marked         []markedRevision
	deleted        []live.InstalledRevision
}

// markedRevision is a revision that gets another status.
type markedRevision struct {
	name   string
	status helm.Status
}

// planRevision adds a revision and supersedes the deployed one, as helm rollback does. The cluster's side is nil if
// it has no revision. The record then keeps its number.
func planRevision(record *helm.Record, installed *live.InstalledRelease, now time.Time) *releaseWrite {
	write := &releaseWrite{added: record, restoredNumber: record.Version}
	if installed == nil {
		return write
	}
	added, info := *record, *record.Info
	added.Version = max(record.Version, installed.Latest().Number+1)
	info.Description, info.RollbackRevision = fmt.Sprintf("Restored revision %d from Git", record.Version), 0
	info.LastDeployed = now
	added.Info, write.added = &info, &added
	if installed.Record != nil {
		// The objects' field managers are those of this method, and Helm 4 converts them only when the method changes.
		added.ApplyMethod = installed.Record.ApplyMethod
	}

	deployed := installed.Deployed()
	if info.Status == helm.Failed && len(deployed) > 0 {
		// A failed revision supersedes nothing.
		deployed = deployed[:len(deployed)-1]
	}
	for _, revision := range deployed {
		write.marked = append(write.marked, markedRevision{revision.Metadata.Name, helm.Superseded})
	}
	if latest := installed.Latest(); latest.InProgress() {
		write.marked = append(write.marked, markedRevision{latest.Metadata.Name, helm.Failed})
	}
	old := slices.DeleteFunc(slices.Clone(installed.Revisions), func(revision live.InstalledRevision) bool {
		return !revision.Restored
	})
	old = old[:max(0, len(old)+1-maxRestoredRevisions)]
	write.deleted = slices.DeleteFunc(old, func(revision live.InstalledRevision) bool {
		return revision.Status == helm.Deployed
	})
	return write
}
