package pages

import (
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/backflow-hub/backflow/internal/view"
)

// restoreCard is a FleetRestore as the Fleet page shows it.
type restoreCard struct {
	view.FleetRestore
	// Delay is empty if there is none.
	Delay string
	Rows  []standbyRow
}

type standbyRow struct {
	view.Standby
	Lag       string
	IsLagging bool
}

func newRestoreCard(restore view.FleetRestore) restoreCard {
	card := restoreCard{FleetRestore: restore}
	if restore.DelaySeconds > 0 {
		card.Delay = duration.HumanDuration(time.Duration(restore.DelaySeconds) * time.Second)
	}
	for _, standby := range restore.Standbys {
		lag := standby.Lag()
		row := standbyRow{Standby: standby, Lag: duration.HumanDuration(lag), IsLagging: lag >= notableLag}
		card.Rows = append(card.Rows, row)
	}
	return card
}
