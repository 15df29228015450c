package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/view"
)

func (p pageScenario) whoSeesWhat() {
	for name, user := range map[string]struct {
		namespace, rule string
		sees            []string
	}{
		"namespace":      {p.ns, "verbs: [get]", []string{payObject, shopObject, vaultObject}},
		"one-target":     {p.ns, "verbs: [get], resourceNames: [lab]", []string{vaultObject}},
		"no-grant":       {p.ns, "verbs: [list, watch]", nil},
		"grant":          {"pay", "verbs: [list]", []string{payObject}},
		"grant-by-label": {"labelled", "verbs: [list]", []string{payObject}},
		"cannot-list":    {"pay", "verbs: [get, watch]", nil},
	} {
		token := p.user(name, user.namespace, user.rule)
		for _, page := range []fleet.Page{p.leader.As(token), p.standby.As(token)} {
			p.Eventually(p.objects).WithArguments(page, "").Should(ConsistOf(user.sees), name)
		}
		p.expectOnly(p.standby.As(token), user.sees)
	}
}

// expectOnly looks for each object in searches, counts, suggestions and pages, and finds only those that are seen.
func (p pageScenario) expectOnly(page fleet.Page, seen []string) {
	p.t.Helper()
	histogram, err := fleet.ReadJSON[view.Histogram](p.ctx, page, "/api/v1/histogram")
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(histogram.Total).To(Equal(len(seen)))
	var everything strings.Builder
	for _, path := range []string{
		"/", "/fleet", "/images", "/compare", "/api/v1/changes", "/api/v1/fleet", "/api/v1/images",
		"/findings", "/api/v1/findings",
		"/api/v1/suggestions?field=namespace", "/api/v1/suggestions?field=name",
	} {
		everything.WriteString(p.get(page, path, http.StatusOK))
	}
	for object, namespace := range map[string]string{payObject: "-pay", shopObject: "-shop", vaultObject: "-vault"} {
		cluster, name, _ := strings.Cut(object, "/")
		history := fmt.Sprintf("/api/v1/object?cluster=%s&namespace=$ns%s&kind=ConfigMap&name=%s",
			cluster, namespace, name)
		if slices.Contains(seen, object) {
			p.Expect(p.objects(page, "q="+name)).To(ContainElement(object))
			p.get(page, history, http.StatusOK)
			continue
		}
		p.Expect(p.objects(page, "q="+name)).To(BeEmpty())
		p.Expect(p.objects(page, "namespace=$ns"+namespace)).To(BeEmpty())
		p.get(page, history, http.StatusNotFound)
		for _, hidden := range []string{name, p.ns + namespace} {
			p.Expect(strings.Contains(everything.String(), hidden)).To(BeFalse(), "%v see %s", seen, hidden)
		}
	}
}

// pointAtAnothersFolder has a team name prod's folder in targets of its own, with and without the right password.
func (p pageScenario) pointAtAnothersFolder() {
	for name, password := range map[string]string{"right": world.Git.Password, "wrong": "a guess"} {
		p.secretIn(p.hub, "pay", name, map[string]string{"username": fleet.GitUser, "password": password})
	}
	team := *p.scenario
	team.ns = "pay"
	team.put("GitProvider", "right", p.providerDefaults(), "secretRef: {name: right}")
	team.put("GitProvider", "wrong", p.providerDefaults(), "secretRef: {name: wrong}")
	// The history of a folder that no target has any more is still not for those who lack the credentials.
	p.Expect(p.repo.Commit("main", map[string]string{"old/a.yaml": p.document("abandoned", "one")})).To(Succeed())
	team.target("taken", "providerRef: {name: right}, clusterProviderRef: {name: prod}, path: lab")
	team.target("guessed", "providerRef: {name: wrong}, clusterProviderRef: {name: prod}, path: old")
	team.target("root", "providerRef: {name: right}, clusterProviderRef: {name: prod}, path: .")
	team.awaitStalled("GitTarget", "taken", "Validated=False/TargetConflict")
	team.awaitStalled("GitTarget", "root", "Validated=False/TargetConflict")
	team.awaitCondition("GitTarget", "guessed", "Validated=True")
	team.awaitStalled("GitProvider", "wrong", "Ready=False/ConnectionFailed")

	page := p.standby.As(p.user("intruder", "pay", "verbs: [get]"))
	p.Eventually(p.get).WithArguments(page, "/", http.StatusOK).
		Should(And(ContainSubstring("TargetConflict"), ContainSubstring("ConnectionFailed")))
	p.Expect(p.objects(page, "")).To(BeEmpty())

	// What a GitProvider has fetched is not for a later one of its name.
	replaceProvider := func(secret string) {
		p.Expect(p.hub.Delete(p.ctx, team.named("GitProvider", "wrong"))).To(Succeed())
		team.put("GitProvider", "wrong", p.providerDefaults(), "secretRef: {name: "+secret+"}")
	}
	replaceProvider("right")
	p.Eventually(p.objects).WithArguments(page, "").Should(ConsistOf("prod/abandoned"))
	replaceProvider("wrong")
	p.Eventually(p.objects).WithArguments(page, "").Should(BeEmpty())

	for _, name := range []string{"taken", "root", "guessed"} {
		p.Expect(p.hub.Delete(p.ctx, team.named("GitTarget", name))).To(Succeed())
	}
}

// commitInTwoFolders is a person's push, which the hub finds by polling.
func (p pageScenario) commitInTwoFolders() {
	files := p.files()
	edited := map[string]string{}
	for path, text := range files {
		if !strings.HasPrefix(path, "old/") {
			edited[path] = strings.Replace(text, "value: one", "value: by-hand", 1)
		}
	}
	p.Expect(p.repo.Commit("main", edited)).To(Succeed())
	commit := p.repo.Head("main")
	message := strings.TrimSpace(p.git("log", "-1", "--format=%s", commit))
	change := "/api/v1/change?cluster=prod&namespace=$ns-pay&kind=ConfigMap&name=ledger&commit=" + commit
	p.Eventually(p.get).WithArguments(p.leader, "/api/v1/changes", http.StatusOK).Should(ContainSubstring(commit))
	p.Expect(p.get(p.leader, change, http.StatusOK)).To(ContainSubstring(message))

	team := p.leader.As(p.user("two-folders", "pay", "verbs: [list]"))
	p.Expect(p.objects(team, "")).To(ConsistOf(payObject))
	p.Expect(p.get(team, change, http.StatusOK)).To(And(
		ContainSubstring("by-hand"), Not(MatchRegexp("basket|locker|vault")), Not(ContainSubstring(message))))
	p.get(team, "/api/v1/change?cluster=lab&namespace=$ns-vault&kind=ConfigMap&name=locker&commit="+commit,
		http.StatusNotFound)
}

// fleetHealth finds the drift that the person's commit made.
func (p pageScenario) fleetHealth() {
	p.put("DriftCheck", "drift", "targetRef: {name: prod}", "")
	clusters := func(page fleet.Page) ([]*view.Cluster, error) {
		health, err := fleet.ReadJSON[view.Fleet](p.ctx, page, "/api/v1/fleet")
		return health.Clusters, err
	}
	working := And(HaveField("Ready", true), HaveField("LagSeconds", HaveValue(BeZero())))
	for _, page := range []fleet.Page{p.leader, p.standby} {
		p.Eventually(clusters).WithArguments(page).Should(HaveExactElements(
			And(working, HaveField("Name", "prod"), HaveField("Drift", HaveValue(HaveField("Changed", int32(2))))),
			And(working, HaveField("Name", "lab"), HaveField("Drift", BeNil())),
		))
	}
	p.Expect(clusters(p.leader.As(p.user("lab-only", p.ns, "verbs: [get], resourceNames: [lab]")))).
		To(ConsistOf(HaveField("Name", "lab")))
	p.Expect(clusters(p.leader.As(p.user("granted", "pay", "verbs: [list]")))).
		To(ConsistOf(And(HaveField("Name", "prod"), HaveField("Targets.Total", BeZero()), HaveField("Drift", BeNil()))))
}

func (p pageScenario) pageMetrics() {
	metrics := p.get(fleet.Page{URL: "http://" + p.metrics, Client: http.DefaultClient}, "/metrics", http.StatusOK)
	for _, series := range []string{
		`backflow_ui_requests_total{code="401"}`, `backflow_ui_request_seconds_count`,
		`backflow_ui_sign_ins_total{method="oidc",result="success"} 1`,
		`backflow_ui_reviews_total{result="denied",review="access"}`,
		`backflow_history_branches 1`, `backflow_index_filling_folders 0`, `backflow_index_rebuilds_total 0`,
	} {
		p.Expect(metrics).To(ContainSubstring("\n" + series))
	}
}
