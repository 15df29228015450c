package api

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

func TestAWrongRequestGetsAnErrorThatNamesTheCause(t *testing.T) {
	c := newClient(t, Options{Identify: as(view.Access{})})
	for _, test := range []struct {
		method, address string
		status          int
		text            string
	}{
		{"GET", "/api/v1/changes?clusters=east", 400, `no parameter "clusters"; this route takes cluster, label`},
		{"GET", "/api/v1/changes?Cluster=east", 400, `no parameter "Cluster"`},
		{"GET", "/api/v1/fleet?limit=1", 400, `no parameter "limit"; this route takes none`},
		{"GET", "/api/v1/changes?q=100%", 400, "the query cannot be read"},
		{"GET", "/api/v1/changes?cluster=east;kind=Secret", 400, "semicolon"},
		{"GET", "/api/v1/changes?since=noon", 400, `since: "noon" is no time`},
		{"GET", "/api/v1/changes?since=1h&until=2h", 400, "later than until"},
		{"GET", "/api/v1/changes?limit=-1", 400, "limit: "},
		{"GET", "/api/v1/changes?name=a&name=b", 400, "name: it is given 2 times"},
		{"GET", "/api/v1/object?kind=Deployment&name=api", 404, "api"},
		{"GET", "/api/v1/fleet", 404, "only a hub"},
		{"GET", "/api/v1/commits", 404, "/api/v1/openapi.json lists them"},
		{"GET", "/api/v2/changes", 404, `no route "/api/v2/changes"`},
		{"POST", "/api/v1/changes", 405, "only reads"},
	} {
		t.Run(test.method+" "+test.address, func(t *testing.T) {
			g := NewWithT(t)
			answer := c.send(test.method, test.address)
			g.Expect(errorOf(t, answer)).To(ContainSubstring(test.text))
			g.Expect(answer.Code).To(Equal(test.status))
		})
	}
	NewWithT(t).Expect(c.send("DELETE", Root+"/object").Header().Get("Allow")).To(Equal("GET, HEAD"))
}

func TestEveryViewNeedsAReader(t *testing.T) {
	for _, test := range []struct {
		err    error
		status int
		header string
	}{
		{fmt.Errorf("%w: the token has expired", reader.ErrSignedOut), 401, "WWW-Authenticate"},
		{fmt.Errorf("%w: Kubernetes does not answer", reader.ErrUnavailable), 503, "Retry-After"},
	} {
		g := NewWithT(t)
		c := newClient(t, Options{
			Identify: func(*http.Request) (reader.Reader, error) { return reader.Reader{}, test.err },
			Fleet:    func(*http.Request) (view.Fleet, error) { return view.Fleet{}, errors.New("it was asked") },
		})
		for path := range c.document.Paths.Map() {
			if Root+path == DocumentPath {
				continue
			}
			answer := c.get(t, path)
			g.Expect(answer.Code).To(Equal(test.status), path)
			g.Expect(errorOf(t, answer)).To(Equal(test.err.Error()))
			g.Expect(answer.Header().Get(test.header)).NotTo(BeEmpty())
		}
	}
}

func TestTheCauseOfAFailureGoesOnlyToTheLog(t *testing.T) {
	g := NewWithT(t)
	var logged string
	c := newClient(t, Options{
		Identify: as(view.Access{}),
		Fleet:    func(*http.Request) (view.Fleet, error) { return view.Fleet{}, errors.New("pay/live is broken") },
		Log:      funcr.New(func(_, line string) { logged += line }, funcr.Options{}),
	})
	answer := c.get(t, "/fleet")
	g.Expect(answer.Code).To(Equal(http.StatusInternalServerError))
	g.Expect(answer.Body.String()).NotTo(ContainSubstring("pay/live"))
	g.Expect(logged).To(ContainSubstring("pay/live is broken"))
}

func TestAnAnswerCannotSteerATerminal(t *testing.T) {
	g := NewWithT(t)
	body, err := encode(errorBody{Error: "a\x1b[2J\u009b\u202eb & c"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(body)).To(Equal(`{"error":"a\u001b[2J\u009b\u202eb & c"}` + "\n"))
}
