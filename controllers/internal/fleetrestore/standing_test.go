package fleetrestore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	. "github.com/onsi/gomega"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/standby"
)

func TestWhyAClusterIsNotReady(t *testing.T) {
	fine := &outcome{}
	failing := func(err error) *outcome { return &outcome{Result: standby.Result{Failures: []error{err}}} }
	outage := new(status.Retrying(fleetapi.SourceUnavailableReason, ""))
	for _, test := range []struct {
		want      string
		cluster   clusterState
		stoppedBy string
		outage    *status.Finding
	}{
		{want: "Progressing"},
		{want: "Succeeded", cluster: clusterState{last: fine}},
		{want: "Succeeded", cluster: clusterState{last: fine, behindSince: second(9)}},
		{want: "Progressing", cluster: clusterState{last: fine, behindSince: second(0)}},
		{want: "RolloutStopped", cluster: clusterState{last: fine, behindSince: second(9)}, stoppedBy: "a"},
		{want: "SourceUnavailable", cluster: clusterState{last: fine}, outage: outage},
		{want: "RestoreFailed", cluster: clusterState{last: failing(errors.New("refused"))}, outage: outage},
		{want: "ConnectionFailed", cluster: clusterState{last: failing(context.DeadlineExceeded)}},
		{want: "DecryptionFailed", cluster: clusterState{last: failing(seal.ErrNoKey)}},
		{want: "ObjectConflict", cluster: clusterState{last: fine, conflicts: []standby.Conflict{{}}}},
		{want: "PruneRefused", cluster: clusterState{last: &outcome{Result: standby.Result{PruneErr: errors.New("")}}}},
	} {
		finding, _ := judge(&test.cluster, test.stoppedBy, test.outage, second(10))
		NewWithT(t).Expect(finding.Reason).To(Equal(test.want))
	}
}

func TestTheStatusOfAThousandClustersIsSmall(t *testing.T) {
	g := NewWithT(t)
	var all []standing
	for i := range 1000 {
		all = append(all, standing{
			name: fmt.Sprintf("cluster-%03d", i), commit: strings.Repeat("a", 40),
			finding: status.True(meta.SucceededReason, ""),
		})
	}
	for i, since := range map[int]int{700: 3000, 800: 0} {
		all[i].finding, all[i].behindSince = status.Pending(meta.ProgressingReason, ""), second(since)
	}
	failure := status.Stalled(fleetapi.RestoreFailedReason, "%s", strings.Repeat("long ", 1000))
	all[900].finding = failure
	sortStandings(all, second(3700))
	g.Expect(listStandbys(all, second(3700))[:4]).To(HaveExactElements(
		And(HaveField("Cluster", "cluster-900"), HaveField("Failure", HavePrefix("long"))),
		And(HaveField("Cluster", "cluster-800"), HaveField("Lag.Duration", time.Hour), HaveField("Failure", "")),
		And(HaveField("Cluster", "cluster-700"), HaveField("Lag.Duration", 11*time.Minute)),
		And(HaveField("Cluster", "cluster-000"), HaveField("Ready", true))))

	for i := range all {
		all[i].finding = failure
	}
	listed := listStandbys(all, second(3700))
	text, err := json.Marshal(listed)
	g.Expect(len(text), err).To(BeNumerically("<", 64<<10))
	g.Expect(listed).To(HaveLen(fleetapi.MaxStandbys))
	report, _ := reportOf(&fleetapi.FleetRestore{}, all)
	g.Expect(report.Failures).To(HaveLen(maxSentFailures))
}

func TestWhatSinksAreTold(t *testing.T) {
	g := NewWithT(t)
	hash := func(reason, text string) string {
		all := []standing{{finding: status.Stalled(reason, "%s", text), failures: []error{errors.New(text)}}}
		return newsOf(&fleetapi.FleetRestore{}, all).Hash
	}
	g.Expect(hash("RehearsalFailed", "a")).NotTo(Or(BeEmpty(), Equal(hash("RehearsalFailed", "b"))))
	g.Expect(hash("ConnectionFailed", "port 1")).To(Equal(hash("ConnectionFailed", "port 2")))

	waiting := []standing{{finding: status.Pending(meta.ProgressingReason, "")}}
	g.Expect(newsOf(&fleetapi.FleetRestore{}, waiting).Known).To(BeFalse(), "a restart clears nothing")
	waiting[0].wasTried = true
	g.Expect(newsOf(&fleetapi.FleetRestore{}, waiting)).To(And(HaveField("Known", true), HaveField("Hash", "")))
}
