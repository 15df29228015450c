package sink

import (
	"fmt"
	"time"
)

// newFindingAlerts returns an alert for each listed finding, and one for all that are only counted.
func newFindingAlerts(d FindingDigest, now time.Time) []alert {
	var alerts []alert
	add := func(n notice) {
		n.labels["namespace"], n.labels["policycheck"] = d.Namespace, d.Name
		added := newAlert(n, now)
		added.GeneratorURL = d.URL
		alerts = append(alerts, added)
	}
	for _, finding := range d.Findings {
		// Alertmanager's templates put labels and annotations into a chat unescaped.
		lines := finding.details()
		for i := range lines {
			lines[i] = breakMarkup(lines[i])
		}
		add(notice{
			summary: breakMarkup(finding.what()), lines: lines, cleared: finding.State == Cleared,
			labels: map[string]string{
				"alertname": "BackflowFinding", "finding": finding.ID, "cluster": finding.Cluster,
				"check": finding.Check, "rule": breakMarkup(finding.Rule),
			},
		})
	}
	if omitted := d.omitted(); omitted.Total() > 0 {
		add(notice{
			summary: fmt.Sprintf("PolicyCheck %s/%s has %d more findings, which have no alert of their own",
				d.Namespace, d.Name, omitted.Appeared),
			cleared: omitted.Appeared == 0,
			labels:  map[string]string{"alertname": "BackflowMoreFindings"},
		})
	}
	return alerts
}
