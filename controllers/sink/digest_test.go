package sink

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
)

func scaleByAlice() Change {
	return Change{
		Commit: "5d1c0a9e47b3", Time: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC),
		Author: "alice", Person: true, Tools: []string{"kubectl-edit"}, Cluster: "east", Target: "live",
		Action: Changed, Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "api",
		Summary:       "api: replicas 2 → 3",
		URL:           "https://page.test/change?a=1&b=2",
		CommitPageURL: "https://page.test/?commit=5d1c",
		CommitURL:     "https://git.test/fleet(1)/commit/5d1c",
	}
}

func digestOf(changes ...Change) Digest {
	digest := Digest{Namespace: "ops", Name: "prod", ID: "1f", Changes: changes, URL: "https://page.test/?since=x"}
	for _, change := range changes {
		digest.Counts.Add(change.Action, 1)
	}
	return digest
}

func bodyOf(g Gomega, digest Digest, sinkType string) []byte {
	body, err := digest.escaped().encode(sinkType, scaleByAlice().Time)
	g.Expect(err).NotTo(HaveOccurred())
	return body
}

func TestOneChangeInEachFormat(t *testing.T) {
	for sinkType, want := range map[string]string{
		slack: `{"text": "alice on east with kubectl-edit: Deployment shop/api: replicas 2 → 3", "mrkdwn": false,
			"blocks": [
			{"type": "section", "text": {"type": "plain_text", "emoji": false,
				"text": "ChangeAlert ops/prod: 1 change"}},
			{"type": "section", "text": {"type": "plain_text", "emoji": false, "text":
				"alice on east with kubectl-edit, at 1 Mar 12:00 UTC:\n• Deployment shop/api: replicas 2 → 3"}},
			{"type": "context", "elements": [
				{"type": "mrkdwn", "verbatim": true, "text": "<https://page.test/change?a=1&amp;b=2|Show the change>"},
				{"type": "mrkdwn", "verbatim": true,
					"text": "<https://git.test/fleet%281%29/commit/5d1c|Commit 5d1c0a9>"}]}]}`,
		teams: `{"type": "message", "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive",
			"content": {"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard",
			"version": "1.4", "msteams": {"width": "Full"}, "body": [
			{"type": "RichTextBlock", "inlines": [
				{"type": "TextRun", "text": "ChangeAlert ops/prod: 1 change", "weight": "Bolder"}]},
			{"type": "RichTextBlock", "inlines": [
				{"type": "TextRun", "text": "alice on east with kubectl-edit, at 1 Mar 12:00 UTC:"}]},
			{"type": "RichTextBlock", "spacing": "None", "inlines": [
				{"type": "TextRun", "text": "• Deployment shop/api: replicas 2 → 3"}]},
			{"type": "TextBlock", "spacing": "None", "wrap": true, "text":
				"[Show the change](https://page.test/change?a=1&b=2) · ` +
			`[Commit 5d1c0a9](https://git.test/fleet%281%29/commit/5d1c)"}]}}]}`,
		Alertmanager: `[{"labels": {"alertname": "BackflowChange", "severity": "info", "namespace": "ops",
			"changealert": "prod", "digest": "1f"}, "generatorURL": "https://page.test/change?a=1&b=2",
			"startsAt": "2026-03-01T12:00:00Z", "endsAt": "2026-03-01T12:15:00Z", "annotations": {
			"summary": "alice on east with kubectl-edit: Deployment shop/api: replicas 2 → 3",
			"description": "alice on east with kubectl-edit, at 1 Mar 12:00 UTC:\n` +
			`• Deployment shop/api: replicas 2 → 3\nShow the change: https://page.test/change?a=1&b=2\n` +
			`Commit 5d1c0a9: https://git.test/fleet%281%29/commit/5d1c"}}]`,
		Webhook: `{"namespace": "ops", "name": "prod", "id": "1f", "url": "https://page.test/?since=x",
			"summary": "alice on east with kubectl-edit: Deployment shop/api: replicas 2 → 3",
			"counts": {"created": 0, "changed": 1, "deleted": 0}, "omitted": 0, "changes": [{
			"commit": "5d1c0a9e47b3", "time": "2026-03-01T12:00:00Z", "author": "alice", "person": true,
			"tools": ["kubectl-edit"], "cluster": "east", "target": "live", "action": "changed", "group": "apps",
			"kind": "Deployment", "namespace": "shop", "name": "api", "summary": "api: replicas 2 → 3",
			"url": "https://page.test/change?a=1&b=2", "commitURL": "https://git.test/fleet(1)/commit/5d1c"}]}`,
	} {
		g := NewWithT(t)
		g.Expect(bodyOf(g, digestOf(scaleByAlice()), sinkType)).To(MatchJSON(want), sinkType)
	}
}

func TestWhoAndWhere(t *testing.T) {
	tools := []string{"a", "b", "c", "d", "e"}
	for want, change := range map[string]Change{
		"An unknown author on east with kubectl": {Cluster: "east", Tools: []string{"kubectl"}},
		"Found by a snapshot on east":            {Cluster: "east", Snapshot: true},
		"bob as admin on east":                   {Cluster: "east", Author: "admin", Impersonator: "bob"},
		"bob in Git, in the folder of east":      {Cluster: "east", Author: "bob", InGit: true},
		"bob in Git":                             {Author: "bob", InGit: true},
		"bob on east with a, b, c and 2 more":    {Cluster: "east", Author: "bob", Tools: tools},
	} {
		NewWithT(t).Expect(change.whoAndWhere()).To(Equal(want))
	}
}

func TestADigestFitsAndCountsWhatItLeavesOut(t *testing.T) {
	const total = 300
	long := strings.Repeat("<", 900)
	limits := map[string]int{slack: maxSlackBytes, teams: 28_000, Alertmanager: maxAlertBytes, Webhook: 1 << 20}
	omitted := regexp.MustCompile(`and (\d+) more, left out for length: \d+ changed, 1 deleted|"omitted":(\d+)`)
	for name, edit := range map[string]func(int, *Change){
		"many commits":  func(i int, c *Change) { c.Commit = fmt.Sprint(i) },
		"no links":      func(i int, c *Change) { c.Commit, c.URL, c.CommitURL = fmt.Sprint(i), "", "" },
		"one commit":    func(int, *Change) {},
		"long escapes":  func(_ int, c *Change) { c.Summary += strings.Repeat("&", 2000) },
		"long all over": func(_ int, c *Change) { c.Author, c.Name = long, long },
	} {
		changes := make([]Change, total)
		for i := range changes {
			changes[i] = scaleByAlice()
			edit(i, &changes[i])
		}
		changes[total-1].Action = Deleted
		for sinkType, limit := range limits {
			g := NewWithT(t)
			body := bodyOf(g, digestOf(changes...), sinkType)
			g.Expect(len(body)).To(BeNumerically("<=", limit), "%s, %s", name, sinkType)
			listed := strings.Count(string(body), "api: replicas")
			match := omitted.FindStringSubmatch(string(body))
			g.Expect(match).NotTo(BeNil(), "%s, %s", name, sinkType)
			g.Expect(listed).To(BeNumerically(">", 0), "%s, %s", name, sinkType)
			g.Expect(strconv.Atoi(match[1]+match[2])).To(Equal(total-listed), "%s, %s", name, sinkType)
			if sinkType == slack {
				var message slackMessage
				g.Expect(json.Unmarshal(body, &message)).To(Succeed())
				g.Expect(len(message.Blocks)).To(BeNumerically("<=", 50))
				for _, block := range message.Blocks {
					g.Expect(len(block.Text.Text)).To(BeNumerically("<=", 3000))
				}
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	g := NewWithT(t)
	const odd = "<!channel> <at>Bob</at> [x](https://odd.test) {{{DATE(2026-03-01T12:00:00Z)}} \x1b\n\u202e"
	change := scaleByAlice()
	change.Author, change.Summary, change.Tools, change.CommitURL = odd, odd, []string{odd}, "javascript:odd"
	digest := digestOf(change)
	digest.Notices = []string{odd}

	var message slackMessage
	g.Expect(json.Unmarshal(bodyOf(g, digest, slack), &message)).To(Succeed())
	g.Expect(message.Text).NotTo(ContainSubstring("<"))
	for _, block := range message.Blocks {
		g.Expect(block.Text.Text).NotTo(ContainSubstring("<"))
		g.Expect(fmt.Sprint(block.Elements)).NotTo(ContainSubstring("odd"))
	}

	var card teamsMessage
	g.Expect(json.Unmarshal(bodyOf(g, digest, teams), &card)).To(Succeed())
	for _, element := range card.Attachments[0].Content.Body {
		g.Expect(element.Text).NotTo(ContainSubstring("odd"))
		for _, run := range element.Inlines {
			g.Expect(run.Text).NotTo(MatchRegexp(`<at>|\]\(|://|\{\{`))
		}
	}

	var alerts []alert
	g.Expect(json.Unmarshal(bodyOf(g, digest, Alertmanager), &alerts)).To(Succeed())
	g.Expect(alerts[0].Annotations).To(HaveEach(And(
		ContainSubstring("!channel"), Not(MatchRegexp(`<!|<at>|\]\(|://odd`)))))

	for _, sinkType := range []string{slack, teams, Alertmanager, Webhook} {
		g.Expect(string(bodyOf(g, digest, sinkType))).
			To(And(ContainSubstring(`\\x1b\\n\\u202e`), Not(ContainSubstring(`\u001b`))), sinkType)
	}
	g.Expect(digest.Changes[0].Tools[0]).To(Equal(odd), "the caller's digest must not change")
}

func TestDriftFitsInATeamsCard(t *testing.T) {
	g := NewWithT(t)
	message := Message{Namespace: "ops", Name: "prod", Summary: "10 missing", Result: &fleetapi.DriftResult{}}
	for range 10 {
		difference := fleetapi.Difference{State: "Missing", Kind: "Role", Name: strings.Repeat("<", 1000)}
		message.Result.Sample = append(message.Result.Sample, difference)
	}
	body, err := message.encode(teams, time.Now())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(len(body)).To(BeNumerically("<=", 28_000))
	listed := strings.Count(string(body), "Missing: Role")
	g.Expect(string(body)).To(And(
		ContainSubstring("DriftCheck ops/prod found drift"),
		ContainSubstring("10 missing"),
		ContainSubstring("and %d more", 10-listed),
	))
}
