package mcpserver

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func TestAnAssistantReadsAFleet(t *testing.T) {
	fleet := historytest.NewFleet(t)
	session := connect(t, Options{History: indexed{viewtest.Local(t, fleet.Repo)}})
	const api = `"cluster": "east", "kind": "Deployment", "namespace": "shop", "name": "api"`

	t.Run("a change and its diff", func(t *testing.T) {
		g := NewWithT(t)
		list := ask[timeline](t, session, "list_changes", `{"cluster": ["east", "west"], "q": "1.1", "people": true}`)
		g.Expect(list.Notes).To(BeEmpty())
		g.Expect(list.Items).To(HaveExactElements(And(
			HaveField("Commit", fleet.Commits[3]), HaveField("Author", "bob"),
			HaveField("Summary", "api: image 1.0 → 1.1"))))

		detail := ask[changeDetail](t, session, "get_change", fmt.Sprintf(`{%s, "commit": %q}`, api, fleet.Commits[3]))
		g.Expect(detail.Diff.Unified).To(MatchRegexp(`(?m)^\+.*example.com/api:1.1`))
		g.Expect(detail.Undo).To(HavePrefix("backflow restore "))
	})
	t.Run("an object", func(t *testing.T) {
		g := NewWithT(t)
		object := ask[objectHistory](t, session, "get_object", "{"+api+"}")
		g.Expect(object.Versions).To(HaveLen(3))
		g.Expect(object.From).To(Equal(fleet.Commits[3]))
		g.Expect(object.Manifest).To(ContainSubstring("\n7|  replicas: 5\n"))
		g.Expect(object.SetBy).To(ContainElement(And(
			HaveField("FirstLine", 7), HaveField("LastLine", 7), HaveField("Author", historytest.Controller))))
		g.Expect(object.Elsewhere).To(ConsistOf(
			peer{Cluster: "west", State: view.PeerDiffers}, peer{Cluster: "north", State: view.PeerDiffers}))
	})
	t.Run("counts and names", func(t *testing.T) {
		g := NewWithT(t)
		counts := ask[histogram](t, session, "count_changes", `{"namespace": ["pay"]}`)
		g.Expect(counts.Total).To(Equal(6))
		g.Expect(counts.Buckets).To(HaveEach(HaveField("Count", BeNumerically(">", 0))))
		names := ask[valueList](t, session, "list_values", `{"field": "cluster", "limit": 2}`)
		g.Expect(names.Values).To(Equal([]string{"east", "north"}))
		g.Expect(names.Notes).To(HaveExactElements(ContainSubstring("more values")))
	})
	t.Run("comparisons", func(t *testing.T) {
		g := NewWithT(t)
		two := ask[comparison](t, session, "compare", `{"cluster": "west", "against": "north"}`)
		g.Expect(two.Counts).To(Equal(view.CompareCounts{OnlyHere: 1, OnlyThere: 1, Same: 2}))
		group := ask[outliers](t, session, "compare_group", `{"kind": ["deploy"]}`)
		g.Expect(group.Compared).To(Equal(3))
		g.Expect(group.Clusters).To(Equal([]view.OutlierCluster{{Name: "east", Different: 2}}))
		g.Expect(group.Items[0].Variants[1].Diff.Unified).To(ContainSubstring("ledger:2.1"))
	})
	t.Run("images", func(t *testing.T) {
		g := NewWithT(t)
		matrix := ask[images](t, session, "list_images", `{"q": "ledger", "differing": true}`)
		g.Expect(matrix.Items).To(HaveLen(1))
		g.Expect(matrix.Items[0].Images).To(HaveExactElements(
			And(HaveField("Image", HaveSuffix(":2.2")), HaveField("Odd", false), HaveField("Clusters", HaveLen(2))),
			And(HaveField("Odd", true), HaveField("Clusters", HaveExactElements(HaveField("Author", "bob"))))))
	})
	t.Run("secrets", func(t *testing.T) {
		g := NewWithT(t)
		const secret = `"cluster": "east", "kind": "Secret", "name": "db"`
		for name, arguments := range map[string]string{
			"get_change":    fmt.Sprintf(`{%s, "commit": %q}`, secret, fleet.Commits[5]),
			"get_object":    "{" + secret + "}",
			"compare":       `{"cluster": "east", "against": "west"}`,
			"compare_group": `{}`,
		} {
			text, _ := call(t, session, name, arguments)
			g.Expect(text).To(ContainSubstring(`"masked":true`), name)
			for _, password := range []string{historytest.OldPassword, historytest.NewPassword} {
				g.Expect(text).NotTo(ContainSubstring(password), name)
				g.Expect(text).NotTo(ContainSubstring(base64.StdEncoding.EncodeToString([]byte(password))), name)
			}
		}
	})
	t.Run("mistakes", func(t *testing.T) {
		for _, test := range []struct{ tool, arguments, want string }{
			{"list_changes", `{"clusters": ["east"]}`, "clusters"},
			{"list_changes", `{"since": "noon"}`, `since: "noon" is no time`},
			{"list_changes", `{"limit": -1}`, "limit: "},
			{"get_object", `{"kind": "Deployment"}`, "name"},
			{"get_object", `{"kind": "Deployment", "name": "api"}`, "cluster"},
			{"get_object", `{"kind": "Deployment", "name": "none"}`, "none"},
			{"get_object", `{` + api + `, "firstLine": 500}`, "firstLine: the manifest has the lines 1 to"},
			{"compare", `{"cluster": "east", "against": "south"}`, "south"},
		} {
			text, isError := call(t, session, test.tool, test.arguments)
			NewWithT(t).Expect(isError).To(BeTrue(), test.arguments)
			NewWithT(t).Expect(text).To(ContainSubstring(test.want), test.arguments)
		}
	})
	t.Run("each text argument is read", func(t *testing.T) { testArgumentsAreRead(t, session) })
	t.Run("the tools only read", func(t *testing.T) {
		g := NewWithT(t)
		listed, err := session.ListTools(t.Context(), nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(convert(listed.Tools, func(tool *mcp.Tool) string { return tool.Name })).To(ConsistOf(
			"list_changes", "count_changes", "list_values", "get_change", "get_object", "compare", "compare_group",
			"list_images", "list_findings"))
		g.Expect(listed.Tools).To(HaveEach(And(
			HaveField("Annotations.ReadOnlyHint", true), HaveField("OutputSchema", Not(BeNil())))))
	})
}

// A parser ignores a parameter that it does not know, so an argument with a wrong name would do nothing.
func testArgumentsAreRead(t *testing.T, session *mcp.ClientSession) {
	g := NewWithT(t)
	listed, err := session.ListTools(t.Context(), nil)
	g.Expect(err).NotTo(HaveOccurred())
	for _, tool := range listed.Tools {
		var schema struct {
			Required   []string
			Properties map[string]struct{ Type json.RawMessage }
		}
		encoded, _ := json.Marshal(tool.InputSchema)
		g.Expect(json.Unmarshal(encoded, &schema)).To(Succeed())
		for name, property := range schema.Properties {
			arguments := map[string]any{}
			for _, required := range schema.Required {
				arguments[required] = "abcd"
			}
			switch string(property.Type) {
			case `"boolean"`, `"integer"`:
				continue
			case `"string"`:
				arguments[name] = "\x00"
			default:
				arguments[name] = []string{"\x00"}
			}
			encoded, _ := json.Marshal(arguments)
			text, _ := call(t, session, tool.Name, string(encoded))
			g.Expect(text).To(HavePrefix(name+": it is not UTF-8"), tool.Name)
		}
	}
}

func TestTheFleetHasItsProblemsFirst(t *testing.T) {
	g := NewWithT(t)
	session := connect(t, Options{Fleet: func(_ context.Context, namespace string) (view.Fleet, error) {
		problem := view.Problem{Kind: "GitTarget", Name: namespace + "/live", Reason: "PushRefused"}
		return view.Fleet{
			Clusters: []*view.Cluster{
				{Name: "east", Ready: true, Problems: []view.Problem{}},
				{Name: "west", Problems: []view.Problem{problem}},
			},
			Problems: []view.Problem{}, PullRequests: []*view.PullRequest{{Clusters: []string{}, Targets: []string{}}},
		}, nil
	}})
	answer := ask[fleet](t, session, "get_fleet", `{"hubNamespace": "shop", "limit": 1}`)
	g.Expect(answer).To(And(HaveField("Total", 2), HaveField("Ready", 1), HaveField("PullRequests", HaveLen(1))))
	g.Expect(answer.Clusters).To(HaveExactElements(HaveField("Problems", ConsistOf(HaveField("Name", "shop/live")))))
	g.Expect(answer.Notes).To(Equal([]string{"This leaves out 1 of the clusters."}))
}
