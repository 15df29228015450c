package commit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
)

// listedChanges is how many changes a default message names.
const listedChanges = 20

// These three hold the templates' variables.
type (
	eventData struct {
		resourceData
		Operation, APIVersion, Username, GitTarget, Cluster string
	}
	groupData struct {
		Author, GitTarget, Cluster string
		Count                      int
		Operations                 map[string]int
		Resources                  []resourceData
	}
	reconcileData struct {
		GitTarget, Cluster, Group, Version, Resource, APIVersion, Revision string
		Count                                                              int
	}
)

type resourceData struct{ Group, Version, Resource, Namespace, Name string }

func resourceOf(obj *manifest.Object) resourceData {
	return resourceData{obj.Type.Group, obj.Type.Version, obj.Type.Resource, obj.Namespace, oneLine(obj.Name)}
}

// String gives apps/v1/deployments/shop/api.
func (r resourceData) String() string {
	parts := []string{r.Group, r.Version, r.Resource, r.Namespace, r.Name}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/")
}

// oneLine keeps a user's text from starting a line, and so from forging a trailer.
func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' {
			return ' '
		}
		return r
	}, s)
}

// render returns a step's message. A template that fails costs only its wording.
func (t Templates) render(st *step, author remote.Person) string {
	o, username := st.target.options, oneLine(st.batch.author.Username)
	var subject, custom string
	var err error
	switch {
	case st.batch.snapshot != nil:
		typ, version := st.batch.snapshot.Type, st.batch.snapshot.Version
		subject = fmt.Sprintf("reconciled %d %s", len(st.written), typ.Resource)
		if version != "" {
			subject += fmt.Sprintf(" (last resourceVersion: %s)", oneLine(version))
		}
		custom, err = execute(t.reconcile, reconcileData{o.Name, o.Cluster, typ.Group, typ.Version, typ.Resource, typ.APIVersion(), oneLine(version), len(st.written)})
	case st.batch.single && len(st.written) == 1:
		c := st.written[0]
		subject = fmt.Sprintf("[%s] %s/%s", c.op, c.object.Type, oneLine(c.object.Name))
		custom, err = execute(t.event, eventData{resourceOf(c.object), c.op.String(), c.object.Type.APIVersion(), username, o.Name, o.Cluster})
	default:
		data := groupData{Author: cmp.Or(username, author.Safe().Name), GitTarget: o.Name, Cluster: o.Cluster, Count: len(st.written), Operations: map[string]int{}}
		for _, c := range st.written {
			data.Operations[c.op.String()]++
			data.Resources = append(data.Resources, resourceOf(c.object))
		}
		subject = fmt.Sprintf("%s on %s: %d resource(s)", data.Author, o.Name, data.Count)
		custom, err = execute(t.group, data)
	}
	if err == nil && strings.TrimSpace(custom) != "" {
		return custom
	}
	return subject + "\n\n" + body(st, err)
}

func body(st *step, templateErr error) string {
	var b strings.Builder
	var managers []string
	for i, c := range st.written {
		if i < listedChanges {
			fmt.Fprintf(&b, "%s %s\n", c.op, resourceOf(c.object))
		}
		if c.manager != "" && len(managers) < listedChanges && !slices.Contains(managers, c.manager) {
			managers = append(managers, c.manager)
		}
	}
	if more := len(st.written) - listedChanges; more > 0 {
		fmt.Fprintf(&b, "and %d more\n", more)
	}
	if templateErr != nil {
		fmt.Fprintf(&b, "The message template failed (%.200s).\n", oneLine(templateErr.Error()))
	}
	o := st.target.options
	fmt.Fprintf(&b, "\nCluster: %s\nGit-Target: %s/%s\n", o.Cluster, o.Namespace, o.Name)
	if o.Trailer != "" {
		fmt.Fprintln(&b, oneLine(o.Trailer))
	}
	for _, manager := range managers {
		fmt.Fprintf(&b, "Field-Manager: %s\n", oneLine(manager))
	}
	if user := st.batch.author.Impersonator; user != "" {
		fmt.Fprintf(&b, "Impersonated-By: %s\n", oneLine(user))
	}
	return strings.TrimPrefix(b.String(), "\n")
}

// samples are what templates are tried on.
func samples() (eventData, groupData, reconcileData) {
	r := resourceOf(&manifest.Object{Type: &catalog.Type{Group: "apps", Version: "v1", Resource: "deployments"}, Namespace: "shop", Name: "api"})
	return eventData{r, "UPDATE", "apps/v1", "alice", "live", "default"},
		groupData{"alice", "live", "default", 1, map[string]int{"UPDATE": 1}, []resourceData{r}},
		reconcileData{"live", "default", r.Group, r.Version, r.Resource, "apps/v1", "1", 1}
}
