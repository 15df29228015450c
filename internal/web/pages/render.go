package pages

import (
	"cmp"
	"embed"
	"html/template"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/web/link"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

//go:embed templates/*.html
var templateFiles embed.FS

// templates are parsed at their first use, so that the other commands start no slower.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(templateFuncs()).ParseFS(templateFiles, "templates/*.html"))
})

// layout is what surrounds a page.
type layout struct {
	Title      string
	Navigation []choice
	// User is empty where nobody is signed in.
	User    string
	SignOut string
	Body    template.HTML
	Assets  assetAddresses
}

// choice is one of several links, of which one may lead to what is shown.
type choice struct {
	Text, Address string
	Current       bool
}

// render runs a template. Templates have no control or direction characters, so those in the result came from a
// cluster or a commit. Escaping them here means that no page can forget to.
func render(name string, data any) (template.HTML, error) {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		return "", err
	}
	return template.HTML(escape.Text(out.String())), nil //nolint:gosec // The template has escaped its data.
}

func (s *Site) write(w http.ResponseWriter, r *http.Request, who reader.Reader, answer page) {
	if answer.redirect != "" {
		http.Redirect(w, r, answer.redirect, http.StatusSeeOther)
		return
	}
	body, err := render(answer.template, answer.data)
	if err == nil && !answer.part {
		body, err = render("layout", layout{
			Title: answer.title, Navigation: s.navigation(answer.section), User: who.Name,
			SignOut: reader.SignOutPath, Body: body, Assets: assets().addresses,
		})
	}
	if err != nil {
		s.options.Log.Error(err, "Cannot render a page", "path", r.URL.Path)
	}
	writeHTML(w, cmp.Or(answer.status, http.StatusOK), body, err)
}

// WriteBare answers with a page that has no navigation, for a reader who is not signed in. The body must come from a
// template.
func WriteBare(w http.ResponseWriter, status int, title string, body template.HTML) {
	whole, err := render("bare", layout{Title: title, Body: body, Assets: assets().addresses})
	writeHTML(w, status, whole, err)
}

func writeHTML(w http.ResponseWriter, status int, body template.HTML, renderErr error) {
	if renderErr != nil {
		http.Error(w, "The page could not be rendered.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, string(body))
}

func (s *Site) navigation(section string) []choice {
	items := []choice{
		{Text: "Timeline", Address: link.TimelinePath},
		{Text: "Compare", Address: link.ComparePath},
		{Text: "Images", Address: link.ImagesPath},
		{Text: "Findings", Address: link.FindingsPath},
	}
	if s.options.Fleet != nil {
		items = append(items, choice{Text: "Fleet", Address: link.FleetPath})
	}
	for i := range items {
		items[i].Current = items[i].Address == section
	}
	return items
}
