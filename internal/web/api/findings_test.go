package api

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func TestAFindingLeadsToItsChange(t *testing.T) {
	g := NewWithT(t)
	repo := historytest.NewRepo(t)
	repo.CommitAll(viewtest.BrokenRules()...)
	exception := policy.Exception{Cluster: "west", Reason: "a test", Expires: time.Now().Add(time.Hour)}
	c := newClient(t, Options{Identify: as(viewtest.Checked(t, viewtest.Hub(t, repo, "east", "west"), exception))})

	found := read[view.Findings](t, c, "/findings?check=images")
	g.Expect(found.Items).To(HaveLen(1))
	change := read[view.ChangeDetail](t, c, found.Items[0].Introduced.Link)
	g.Expect(change).To(And(HaveField("Findings", 1), HaveField("Caused", found.Items)))
	g.Expect(read[view.Findings](t, c, "/findings?state=excepted").Items).
		To(HaveExactElements(HaveField("Exception.Reason", "a test")))
	g.Expect(c.get(t, "/findings?cluster=south").Code).To(Equal(http.StatusNotFound))
}
