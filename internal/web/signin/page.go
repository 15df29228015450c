package signin

import (
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"github.com/backflow-hub/backflow/internal/web/pages"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

const (
	signedOutPath = reader.AuthPrefix + "signed-out"
	seeLog        = "The hub's log has the cause."
)

// signInPage has the parts that a page may show. Each is left out if it is empty.
type signInPage struct {
	Problem string
	// Continue, Retry and Again are the addresses of links.
	Continue, Retry, Again string
	// Next is where the form for a token leads.
	Next string
}

var signInTemplate = template.Must(template.New("").Parse(`
{{- with .Problem}}<p class="notice bad" role="alert">{{.}}</p>{{end}}
{{- with .Continue}}<p><a class="button primary" href="{{.}}">Continue to the sign-in service</a></p>{{end}}
{{- with .Retry}}<p><a class="button primary" href="{{.}}">
{{- if $.Problem}}Try again{{else}}Continue to the sign-in service{{end}}</a></p><hr>{{end}}
{{- with .Again}}<p>You have signed out of this page.</p>
<p><a class="button primary" href="{{.}}">Sign in again</a></p>{{end}}
{{- with .Next}}
<form class="stack" method="post" action="` + reader.SignInPath + `">
<input type="hidden" name="next" value="{{.}}">
<label for="token">A Kubernetes token for the hub's cluster</label>
<input id="token" name="token" type="password" autocomplete="off" required>
<button class="button primary" type="submit">Sign in with the token</button>
</form>
<p class="muted">You will see the history of each GitTarget that the token may get. To make a token:</p>
<pre class="code" tabindex="0">kubectl -n NAMESPACE create token ACCOUNT</pre>
{{- end}}`))

// formPage has the form for a token, and with OIDC a link to try that again.
func (g *Gate) formPage(next, problem string) signInPage {
	page := signInPage{Problem: problem, Next: next}
	if g.issuer != nil {
		page.Retry = reader.SignInPath + "?" + url.Values{"next": {next}}.Encode()
	}
	return page
}

func serveSignedOut(w http.ResponseWriter, _ *http.Request) {
	writePage(w, http.StatusOK, "Signed out", signInPage{Again: reader.SignInPath})
}

func writePage(w http.ResponseWriter, status int, title string, page signInPage) {
	var body strings.Builder
	if err := signInTemplate.Execute(&body, page); err != nil {
		http.Error(w, "The page could not be written.", http.StatusInternalServerError)
		return
	}
	pages.WriteBare(w, status, title, template.HTML(body.String())) //nolint:gosec // A template has escaped it.
}
