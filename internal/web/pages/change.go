package pages

import (
	"cmp"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// changePartPath is what a line of the timeline opens to. It takes the parameters of the change's own page.
const changePartPath = partPrefix + "change"

func (s *Site) change(r request) (page, error) {
	detail, err := readChange(r)
	title := detail.Name + ": " + wordsOf(detail.Change)
	return page{template: "change", title: title, section: link.TimelinePath, data: detail}, err
}

func (s *Site) changePart(r request) (page, error) {
	detail, err := readChange(r)
	return page{template: "change-part", data: detail, part: true}, err
}

func readChange(r request) (view.ChangeDetail, error) {
	query, err := view.ParseChangeQuery(r.values, time.Now().UTC())
	if err != nil {
		return view.ChangeDetail{}, err
	}
	return view.ReadChange(r.Context(), r.access, query)
}

// wordsOf returns a change's summary without the object's name, which the pages show by itself.
func wordsOf(change view.Change) string {
	return cmp.Or(strings.TrimPrefix(change.Summary, escape.Line(change.Name)+": "), string(change.Action))
}

// shortAuthor names a service account as NAMESPACE/NAME, because its prefix would fill a column.
func shortAuthor(name string) string {
	if account, isAccount := strings.CutPrefix(name, "system:serviceaccount:"); isAccount {
		return strings.Replace(account, ":", "/", 1)
	}
	return cmp.Or(name, "unknown")
}
