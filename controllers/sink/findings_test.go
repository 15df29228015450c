package sink

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
)

func findingDigestOf(count int, text string) FindingDigest {
	digest := FindingDigest{Namespace: "team", Name: "rules", Counts: FindingCounts{Appeared: count}}
	for i := range count {
		digest.Findings = append(digest.Findings, Finding{ID: fmt.Sprint(i), State: Appeared,
			PolicyFinding: fleetapi.PolicyFinding{
				Cluster: "east", Kind: "Deployment", Namespace: "shop", Name: text, Check: "policyRef", Rule: text,
				Field: text, Message: text, Commit: "5d1c0a9e47", Author: text,
			}})
	}
	return digest
}

func TestFindingsFitEverySinkAndCountTheRest(t *testing.T) {
	digest := findingDigestOf(1000, strings.Repeat("<", 1000)).escaped()
	for sinkType, c := range map[string]struct {
		limit int
		rest  string
	}{
		slack:   {maxSlackBytes, `and \d+ more, left out for length: \d+ findings appeared`},
		teams:   {maxTeamsBytes, `and \d+ more, left out for length: \d+ findings appeared`},
		Webhook: {maxWebhookBytes, `"omitted":[1-9]`},
	} {
		g := NewWithT(t)
		body, err := digest.encode(sinkType, time.Now())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(len(body)).To(BeNumerically("<=", c.limit), sinkType)
		g.Expect(string(body)).To(And(MatchRegexp(c.rest), ContainSubstring("5d1c0a9"),
			ContainSubstring("PolicyCheck team/rules: 1000 findings appeared")), sinkType)
	}
}

func TestAPolicysMessageStaysText(t *testing.T) {
	digest := findingDigestOf(1, "<!channel>\u202e\x1b[2J [a](https://example.com)").escaped()
	for _, sinkType := range []string{slack, teams, Alertmanager} {
		g := NewWithT(t)
		body, err := digest.encode(sinkType, time.Now())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(string(body)).To(ContainSubstring("channel"))
		for _, markup := range []string{`\u003c!`, "\u202e", `\u001b[`} {
			g.Expect(string(body)).NotTo(ContainSubstring(markup), sinkType)
		}
	}
}

func TestEachFindingIsAnAlertAndTheRestShareOne(t *testing.T) {
	g, now := NewWithT(t), time.Unix(1_000_000, 0).UTC()
	alertsOf := func(digest FindingDigest) (alerts []alert) {
		body, err := digest.encode(Alertmanager, now)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(json.Unmarshal(body, &alerts)).To(Succeed())
		return alerts
	}
	digest := findingDigestOf(1, "api")
	digest.Counts.Appeared = 4
	firing := alertsOf(digest)
	g.Expect(firing).To(HaveExactElements(
		HaveField("Labels", HaveKeyWithValue("alertname", "BackflowFinding")),
		HaveField("Annotations", HaveKeyWithValue("summary", ContainSubstring("has 3 more findings")))))
	g.Expect(firing).To(HaveEach(HaveField("EndsAt", now.Add(alertLifetime))))

	digest.Counts, digest.Findings[0].State, digest.Findings[0].Message = FindingCounts{Cleared: 4}, Cleared, ""
	g.Expect(alertsOf(digest)).To(HaveExactElements(
		And(HaveField("Labels", firing[0].Labels), HaveField("EndsAt", now)),
		And(HaveField("Labels", firing[1].Labels), HaveField("EndsAt", now))))
}
