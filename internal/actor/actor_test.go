package actor

import (
	"reflect"
	"testing"

	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/git"
)

var mirror = git.Person{Name: "Fleet", Email: "fleet@example.com"}

// mirrored returns a mirror's commit. With no user, its author is the committer.
func mirrored(user string, trailers ...string) *git.Revision {
	revision := &git.Revision{Author: mirror, Committer: mirror}
	revision.Message = "east: scale shop/api 1 → 2\n\nCluster: east\nGit-Target: shop/live\n"
	if user != "" {
		revision.Author = git.Person{Name: user, Email: "someone@noreply.cluster.local"}
	}
	for _, trailer := range trailers {
		revision.Message += trailer + "\n"
	}
	return revision
}

func TestKindOfUsersAndTools(t *testing.T) {
	const (
		role    = "arn:aws:sts::111122223333:assumed-role/"
		account = "system:serviceaccount:ci:deployer"
		entraID = "0a1b2c3d-1111-2222-3333-444455556666"
	)
	for _, test := range []struct {
		user  string
		tools []string
		want  Kind
	}{
		{"alice@example.com", nil, Person},
		{"Alice Smith", []string{"kustomize-controller"}, Person},
		{"kubernetes-admin", nil, Person},
		{"system:admin", nil, Person},
		{"system:kube-controller-manager", nil, Controller},
		{account, []string{"kubectl-client-side-apply"}, Controller},
		{account, []string{"kubectl-edit"}, Person},
		{"github:repo:acme/shop:ref:refs/heads/main", []string{"kubectl"}, Controller},

		{"eks:addon-manager", []string{"kubectl"}, Controller},
		{role + "AWSReservedSSO_Admin_0123/alice", nil, Person},
		{role + "admin/alice@example.com", nil, Person},
		{role + "AWSServiceRoleForAmazonEKS/session", nil, Controller},
		{role + "nodes/i-0123456789abcdef0", nil, Controller},
		{role + "deploy/1700000000", []string{"argocd-controller"}, Controller},
		{role + "deploy/1700000000", []string{"kubectl-set"}, Person},
		{role + "deploy/1700000000", nil, Unknown},
		{"arn:aws:iam::111122223333:user/alice", nil, Person},
		{"ci@acme.iam.gserviceaccount.com", []string{"kubectl"}, Controller},
		{"cluster-autoscaler", nil, Controller},
		{"aksService", nil, Controller},
		{"masterclient", []string{"kubectl-patch"}, Person},
		{entraID, []string{"helm"}, Unknown},

		{"", nil, Unknown},
		{"", []string{"kubectl-edit"}, Person},
		{"", []string{"k9s"}, Person},
		{"", []string{"backflow-restore"}, Person},
		{"", []string{"helm"}, Unknown},
		{"", []string{"Terraform"}, Unknown},
		{"", []string{"helm-controller"}, Controller},
		{"", []string{"kube-controller-manager", "argocd-controller"}, Controller},
		{"", []string{"kube-controller-manager", "helm"}, Unknown},
		{"", []string{"kube-controller-manager", "kubectl-label"}, Person},
	} {
		var trailers []string
		for _, tool := range test.tools {
			trailers = append(trailers, "Field-Manager: "+tool)
		}
		if got := Of(mirrored(test.user, trailers...)).Kind; got != test.want {
			t.Errorf("%q with %q is of kind %d, want %d", test.user, test.tools, got, test.want)
		}
	}
}

func TestOf(t *testing.T) {
	const target = "shop/live"
	alice := git.Person{Name: "alice", Email: "someone@noreply.cluster.local"}
	robot := git.Person{Name: "system:serviceaccount:a:b", Email: alice.Email}
	renovate := git.Person{Name: "renovate[bot]"}
	withMessage := func(message string) *git.Revision {
		return &git.Revision{Author: mirror, Committer: mirror, Source: "uid east", Message: message}
	}
	unresolved := mirrored("", "Field-Manager: kubectl-edit")
	unresolved.Author = commit.Unresolved().Person

	for name, test := range map[string]struct {
		commit *git.Revision
		want   Actor
	}{
		"an unresolved author": {unresolved, Actor{Kind: Person, Tools: []string{"kubectl-edit"}, Target: target}},
		"a person behind a proxy": {
			mirrored("alice", "Impersonated-By: "+robot.Name),
			Actor{Kind: Person, Author: alice, Impersonator: robot.Name, Target: target},
		},
		"a person as a service account": {
			mirrored(robot.Name, "Impersonated-By: alice"),
			Actor{Kind: Person, Author: robot, Impersonator: "alice", Target: target},
		},
		"a first snapshot": {
			withMessage("east: first snapshot, 3 objects\n"), Actor{Snapshot: true, FirstSnapshot: true},
		},
		"a later snapshot":       {withMessage("chore: east: snapshot, delete Job a/b\n"), Actor{Snapshot: true}},
		"a snapshot of Reverser": {withMessage("reconciled 6 secrets\n"), Actor{Snapshot: true}},
		"a name like a snapshot": {withMessage("east: create ClusterRole a: snapshot, b\n"), Actor{}},
		"CRLF and lower case": {
			withMessage("x\r\n\r\nfield-manager: kubectl\r\n"), Actor{Kind: Person, Tools: []string{"kubectl"}},
		},
		"a trailer in the body": {withMessage("x\n\nField-Manager: kubectl\n\nCluster: east\n"), Actor{}},
		"an edit in Git": {
			&git.Revision{Author: alice, Committer: alice, Message: "Fix\n"},
			Actor{Kind: Person, Author: alice, InGit: true},
		},
		"a bot in Git": {
			&git.Revision{Author: renovate, Committer: alice, Message: "Update\n"},
			Actor{Kind: Controller, Author: renovate, InGit: true},
		},
	} {
		if got := Of(test.commit); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
