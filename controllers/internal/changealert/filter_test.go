package changealert

import (
	"testing"

	. "github.com/onsi/gomega"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/actor"
)

func TestAuthorsFilter(t *testing.T) {
	alice := git.Person{Name: "Alice Smith", Email: "alice@example.com"}
	actors := map[string]actor.Actor{
		"alice":    {Kind: actor.Person, Author: alice},
		"as admin": {Kind: actor.Person, Author: git.Person{Name: "admin"}, Impersonator: alice.Email},
		"editor":   {Kind: actor.Person, Tools: []string{"kubectl-edit"}},
		"in Git":   {Kind: actor.Person, Author: git.Person{Name: "bob"}, InGit: true},
		"ci":       {Kind: actor.Controller, Author: git.Person{Name: "arn:aws:sts::1:assumed-role/ci/i-0"}},
		"snapshot": {Snapshot: true},
		"first":    {Snapshot: true, FirstSnapshot: true},
	}
	for _, test := range []struct {
		authors []string
		applied bool
		want    []string
	}{
		{nil, false, []string{"alice", "as admin", "editor", "in Git", "ci", "snapshot"}},
		{[]string{"People"}, false, []string{"alice", "as admin", "editor", "in Git"}},
		{[]string{"people"}, true, []string{"alice", "as admin", "editor"}},
		{[]string{"bob"}, true, []string{"in Git"}},
		{[]string{"unknown"}, false, []string{"snapshot"}},
		{[]string{"*@EXAMPLE.com"}, false, []string{"alice", "as admin"}},
		{[]string{"alice", "a.min", "["}, false, nil},
		{[]string{"arn:*/i-0"}, false, []string{"ci"}},
		{[]string{"*"}, false, []string{"alice", "as admin", "in Git", "ci"}},
		{[]string{"people", "!alice*"}, false, []string{"editor", "in Git"}},
		{[]string{"!people"}, false, []string{"ci", "snapshot"}},
	} {
		f := newFilter(fleetapi.ChangeAlertSpec{Authors: test.authors})
		var admitted []string
		for name, who := range actors {
			if f.admitsActor(who, test.applied) {
				admitted = append(admitted, name)
			}
		}
		NewWithT(t).Expect(admitted).To(ConsistOf(test.want), "%q", test.authors)
	}
}

func TestObjectFilters(t *testing.T) {
	change := func(action history.Action, group, kind, namespace, name string) history.Change {
		version := &history.Version{}
		version.ID.Group, version.ID.Kind, version.ID.Namespace, version.ID.Name = group, kind, namespace, name
		return history.Change{Action: action, After: version}
	}
	changes := []history.Change{
		change(history.Changed, "apps", "Deployment", "shop", "api"),
		change(history.Deleted, "", "ConfigMap", "team-a", "flags"),
		change(history.Created, "", "Namespace", "", "team-b"),
		change(history.Unreadable, "rbac.authorization.k8s.io", "ClusterRole", "", "shop"),
		change(history.Moved, "apps", "Deployment", "shop", "moved"),
		change(history.Changed, "backflow.dev", "HelmRelease", "pay", "release"),
		change(history.Changed, "backflow.dev", "HelmReleaseRecord", "pay", "record"),
	}
	type spec = fleetapi.ChangeAlertSpec
	for _, test := range []struct {
		spec spec
		want []string
	}{
		{spec{}, []string{"api", "flags", "team-b", "shop", "release"}},
		{spec{Kinds: []string{"helmreleases"}}, []string{"release"}},
		{spec{Kinds: []string{"Deployment", "cm"}}, []string{"api", "flags"}},
		{spec{Kinds: []string{"deployments.example.com", "NAMESPACES"}}, []string{"team-b"}},
		{spec{Namespaces: []string{"shop"}}, []string{"api"}},
		{spec{Namespaces: []string{"team-*"}}, []string{"flags", "team-b"}},
		{spec{Namespaces: []string{"*"}}, []string{"api", "flags", "team-b", "release"}},
		{spec{Operations: []fleetapi.ChangeOperation{"UPDATE"}}, []string{"api", "shop", "release"}},
		{spec{Operations: []fleetapi.ChangeOperation{"CREATE"}, Namespaces: []string{"team-*"}}, []string{"team-b"}},
	} {
		var admitted []string
		for _, c := range changes {
			if newFilter(test.spec).admitsChange(c) {
				admitted = append(admitted, c.Object().ID.Name)
			}
		}
		NewWithT(t).Expect(admitted).To(Equal(test.want), "%+v", test.spec)
	}
}
