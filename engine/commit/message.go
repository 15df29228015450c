package commit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/internal/provenance"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/describe"
	"github.com/backflow-hub/backflow/internal/escape"
)

// listedChanges is how many changes a default message names, and how many it reads a change cause from.
const listedChanges = 20

// These hold the templates' variables.
type (
	commonData struct{ GitTarget, Cluster, Summary, Body string }
	eventData  struct {
		commonData
		resourceData
		Operation, APIVersion, Username string
	}
	groupData struct {
		commonData
		Author     string
		Count      int
		Operations map[string]int
		Resources  []resourceData
	}
	reconcileData struct {
		commonData
		Group, Version, Resource, APIVersion, Revision string
		Count                                          int
	}
)

type resourceData struct{ Group, Version, Resource, Namespace, Name string }

func resourceOf(obj *manifest.Object) resourceData {
	r := typeData(obj.Type)
	r.Namespace, r.Name = escape.Line(obj.Namespace), escape.Line(obj.Name)
	return r
}

func typeData(t *catalog.Type) resourceData {
	return resourceData{Group: escape.Line(t.Group), Version: escape.Line(t.Version), Resource: escape.Line(t.Resource)}
}

// String gives apps/v1/deployments/shop/api.
func (r resourceData) String() string {
	parts := []string{r.Group, r.Version, r.Resource, r.Namespace, r.Name}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/")
}

// render returns a step's message. A template that fails costs only its wording.
func (t Templates) render(st *step, author remote.Person) string {
	description := st.description()
	custom, err := t.renderCustom(st, author, description)
	if err == nil && strings.TrimSpace(custom) != "" {
		return custom
	}
	subject, _ := description.Subject()
	return subject + "\n\n" + body(st, description.Changes, err)
}

// renderProbe returns the message of the empty commit that follows a rejected push. It has no text from a cluster,
// which may be what was refused. It uses the snapshots' template, since a host may have rules for messages.
func (t Templates) renderProbe(o TargetOptions) string {
	const (
		summary = "check that the branch takes commits"
		body    = "The remote refused a push. This empty commit shows that it objects to a change, and not to\n" +
			"the pusher. That change is left out, and named in the status of its mirror.\n"
	)
	common := commonData{escape.Line(o.Name), escape.Line(o.Cluster), summary, body}
	custom, err := execute(t.reconcile, reconcileData{commonData: common})
	if err == nil && strings.TrimSpace(custom) != "" {
		return custom
	}
	return "backflow: " + summary + "\n\n" + body
}

// renderCustom returns nothing if there is no template for this sort of commit.
func (t Templates) renderCustom(st *step, author remote.Person, description describe.Commit) (string, error) {
	chosen := t.choose(st)
	if chosen == nil {
		return "", nil
	}
	o, username := st.target.options, escape.Line(st.batch.author.Username)
	common := commonData{GitTarget: escape.Line(o.Name), Cluster: escape.Line(o.Cluster)}
	if t.useSummary {
		_, common.Summary = description.Subject()
	}
	if t.useBody {
		common.Body = body(st, description.Changes, nil)
	}
	switch chosen {
	case t.reconcile:
		return execute(chosen, reconcileDataOf(common, st.snapshots(), len(st.written)))
	case t.event:
		c := st.written[0]
		apiVersion := escape.Line(c.object.Type.APIVersion())
		return execute(chosen, eventData{common, resourceOf(c.object), c.op.String(), apiVersion, username})
	}
	data := groupData{common, cmp.Or(username, author.Safe().Name), len(st.written), map[string]int{}, nil}
	for _, c := range st.written {
		data.Operations[c.op.String()]++
		data.Resources = append(data.Resources, resourceOf(c.object))
	}
	return execute(chosen, data)
}

func (t Templates) choose(st *step) *template.Template {
	switch {
	case len(st.snapshots()) > 0:
		return t.reconcile
	case st.batch.single && len(st.written) == 1:
		return t.event
	}
	return t.group
}

// reconcileDataOf gives the last snapshot's type. A template that uses the type never gets several.
func reconcileDataOf(common commonData, snapshots []*watch.Snapshot, count int) reconcileData {
	data := reconcileData{commonData: common, Count: count}
	last := snapshots[len(snapshots)-1]
	t := typeData(last.Type)
	data.Group, data.Version, data.Resource = t.Group, t.Version, t.Resource
	data.APIVersion, data.Revision = escape.Line(last.Type.APIVersion()), escape.Line(last.Version)
	return data
}

// body is all of a default message but its subject. Every value in it is escaped and follows a fixed start of
// its line, so no text from a cluster can pass for a change or a trailer.
func body(st *step, changes []describe.Change, templateErr error) string {
	var lines []string
	for _, c := range st.written[:min(len(st.written), listedChanges)] {
		lines = append(lines, fmt.Sprintf("%s %s", c.op, resourceOf(c.object)))
	}
	if more := len(st.written) - listedChanges; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	if templateErr != nil {
		lines = append(lines, fmt.Sprintf("The message template failed (%.200s).", escape.Message(templateErr.Error())))
	}
	var paragraphs []string
	for _, paragraph := range [][]string{lines, causes(changes), trailers(st)} {
		if len(paragraph) > 0 {
			paragraphs = append(paragraphs, strings.Join(paragraph, "\n")+"\n")
		}
	}
	return strings.Join(paragraphs, "\n")
}

// causes has a line for each new kubernetes.io/change-cause.
func causes(changes []describe.Change) (lines []string) {
	read := 0
	for _, c := range changes {
		if !c.MayHaveCause() {
			continue
		}
		if read++; read > listedChanges {
			break
		}
		if cause := c.NewCause(); cause != "" {
			lines = append(lines, fmt.Sprintf("Change cause of %s: %s", escape.Line(c.ID.String()), cause))
		}
	}
	return lines
}

func trailers(st *step) []string {
	o := st.target.options
	lines := []string{"Cluster: " + o.Cluster, "Git-Target: " + o.Namespace + "/" + o.Name}
	if o.Trailer != "" {
		lines = append(lines, o.Trailer)
	}
	if st.source != "" && o.Source.Standalone {
		lines = append(lines, provenance.Trailer+st.source)
	}
	for _, manager := range fieldManagers(st.written) {
		lines = append(lines, "Field-Manager: "+manager)
	}
	if user := st.batch.author.Impersonator; user != "" {
		lines = append(lines, "Impersonated-By: "+user)
	}
	for i, line := range lines {
		lines[i] = escape.Line(line)
	}
	return lines
}

// fieldManagers names each manager of the changes once.
func fieldManagers(changes []change) (managers []string) {
	seen := map[string]bool{"": true}
	add := func(manager string) {
		if !seen[manager] {
			seen[manager] = true
			managers = append(managers, manager)
		}
	}
	for _, c := range changes {
		for _, manager := range c.earlierManagers {
			add(manager)
		}
		add(c.manager)
	}
	return managers
}

// samples are what templates are tried on.
func samples() (eventData, groupData, reconcileData) {
	common := commonData{"live", "default", "shop/api image 1.0 → 1.2", "Cluster: default\n"}
	r := resourceData{"apps", "v1", "deployments", "shop", "api"}
	return eventData{common, r, "UPDATE", "apps/v1", "alice"},
		groupData{common, "alice", 1, map[string]int{"UPDATE": 1}, []resourceData{r}},
		reconcileData{common, r.Group, r.Version, r.Resource, "apps/v1", "1", 1}
}
