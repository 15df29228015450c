package web

import (
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

// site is a handler whose reader a test can change.
type site struct {
	http.Handler
	identity atomic.Pointer[identity]
	// logged is the last line of the log.
	logged atomic.Pointer[string]
}

type identity struct {
	access view.Access
	err    error
}

func newSite(access view.Access, options Options) *site {
	s := &site{}
	s.become(access, nil)
	options.Identify = func(*http.Request) (reader.Reader, error) {
		who := s.identity.Load()
		return reader.Reader{Access: who.access}, who.err
	}
	options.Recheck = 20 * time.Millisecond
	options.Log = funcr.New(func(_, line string) { s.logged.Store(&line) }, funcr.Options{})
	s.Handler = NewHandler(options)
	return s
}

func (s *site) become(access view.Access, err error) { s.identity.Store(&identity{access, err}) }

// answer is a response. Its text is what a reader sees, with one space between words.
type answer struct {
	status     int
	header     http.Header
	html, text string
}

var (
	inlineTag = regexp.MustCompile(`</?(?:b|bdi|span|mark|a|code|time)\b[^>]*>`)
	anyTag    = regexp.MustCompile(`<[^>]*>`)
)

func textOf(markup string) string {
	text := html.UnescapeString(anyTag.ReplaceAllString(inlineTag.ReplaceAllString(markup, ""), " "))
	return strings.Join(strings.Fields(text), " ")
}

func ask(handler http.Handler, request *http.Request) answer {
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	body := recorder.Body.String()
	return answer{status: recorder.Code, header: recorder.Header(), html: body, text: textOf(body)}
}

func (s *site) get(address string) answer {
	return ask(s, httptest.NewRequest(http.MethodGet, address, nil))
}

// find returns the group of a pattern's first match in the markup.
func (a answer) find(t *testing.T, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(a.html)
	NewWithT(t).Expect(match).To(HaveLen(2), "%s in %s", pattern, a.html)
	return html.UnescapeString(match[1])
}

// link returns the address of the link with a text.
func (a answer) link(t *testing.T, text string) string {
	t.Helper()
	return a.find(t, `href="([^"]*)"[^>]*>`+regexp.QuoteMeta(text)+`<`)
}

func (a answer) rows() int { return strings.Count(a.html, "<li data-id=") }
