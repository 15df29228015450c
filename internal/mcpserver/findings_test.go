package mcpserver

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func TestAnAssistantLearnsWhoBrokeARule(t *testing.T) {
	g := NewWithT(t)
	repo := historytest.NewRepo(t)
	commits := repo.CommitAll(viewtest.BrokenRules()...)
	unchecked := viewtest.Hub(t, repo, "east", "west")
	session := connect(t, Options{History: indexed{viewtest.Checked(t, unchecked)}})

	found := ask[findings](t, session, "list_findings", `{"cluster": ["east"], "limit": 1}`)
	g.Expect(found.Counts).To(Equal(view.FindingCounts{Fail: 2}))
	g.Expect(found.Next).NotTo(BeEmpty())
	g.Expect(found.Items).To(HaveExactElements(And(
		HaveField("Name", "ledger"), HaveField("Author", "carol"), HaveField("Commit", commits[4]))))
	g.Expect(ask[timeline](t, session, "list_changes", `{"author": "carol"}`).Items).
		To(HaveExactElements(HaveField("Findings", 1)))

	none := ask[findings](t, connect(t, Options{History: indexed{unchecked}}), "list_findings", `{}`)
	g.Expect(none.Checked).To(BeFalse())
	g.Expect(none.Notes).To(ConsistOf(HavePrefix("Nothing was checked")))
}
