package sink

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestARestoreReportStaysText(t *testing.T) {
	g := NewWithT(t)
	report := RestoreReport{Name: "standby", Mode: "Rehearse", Summary: "1 of 2 fail", Failures: []RestoreFailure{
		{Cluster: "west", Reason: "RehearsalFailed", Message: "<!channel>\u202e is refused"},
	}}
	for sinkType, want := range map[string]string{
		slack: "FleetRestore standby fails", teams: "FleetRestore standby fails",
		Alertmanager: `"alertname":"BackflowRestore","fleetrestore":"standby"`, Webhook: `"fleetRestore":"standby"`,
	} {
		body, err := report.escaped().encode(sinkType, time.Now())
		g.Expect(string(body), err).To(And(ContainSubstring(want), ContainSubstring("west"),
			ContainSubstring("is refused"), Not(ContainSubstring("\u202e"))), sinkType)
		if sinkType != Webhook {
			g.Expect(string(body)).NotTo(ContainSubstring(`\u003c!channel`), sinkType)
		}
	}
}
