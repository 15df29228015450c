package githost_test

import (
	"net/url"
	"testing"

	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/githost"
)

func TestCommitURL(t *testing.T) {
	const azure = "https://dev.azure.com/acme/My%20Shop/_git/fleet/commit/abc"
	for _, test := range []struct{ repository, kind, want string }{
		{"https://bob:secret@github.com/acme/fleet.git?token=x", "", "https://github.com/acme/fleet/commit/abc"},
		{"git@GitHub.com:acme/fleet.git", "", "https://github.com/acme/fleet/commit/abc"},
		{"ssh://git@ssh.github.com:443/acme/fleet", "", "https://github.com/acme/fleet/commit/abc"},
		{"git@gitlab.com:acme/scm/a/fleet.git", "", "https://gitlab.com/acme/scm/a/fleet/-/commit/abc"},
		{"ssh://git@git.test:2222/a/fleet.git", "gitlab", "https://git.test/a/fleet/-/commit/abc"},
		{"http://git.test:3000/a/fleet.git/", "gitea", "http://git.test:3000/a/fleet/commit/abc"},
		{"git@[::1]:a/fleet.git", "", "https://[::1]/a/fleet/commit/abc"},
		{"git@bitbucket.org:acme/fleet.git", "", "https://bitbucket.org/acme/fleet/commits/abc"},
		{"https://git.test/bb/scm/ops/fleet.git", "", "https://git.test/bb/projects/OPS/repos/fleet/commits/abc"},
		{"ssh://git@git.test:7999/~bob/fleet.git", "", "https://git.test/users/bob/repos/fleet/commits/abc"},
		{"git@git.test:ops/fleet.git", "bitbucket-server", "https://git.test/projects/OPS/repos/fleet/commits/abc"},
		{"git@git.test:fleet.git", "bitbucket-server", ""},
		{"https://acme@dev.azure.com/acme/My%20Shop/_git/fleet", "", azure},
		{"git@ssh.dev.azure.com:v3/acme/My%20Shop/fleet", "", azure},
		{"acme@vs-ssh.visualstudio.com:v3/acme/My%20Shop/fleet", "", azure},
		{"ssh://tfs.test:22/tfs/All/shop/_ssh/fleet", "azure", "https://tfs.test/tfs/All/shop/_git/fleet/commit/abc"},
		{"git@git.test:a/<b>|c.git", "", "https://git.test/a/%3Cb%3E%7Cc/commit/abc"},
		{"https://git-codecommit.eu-west-1.amazonaws.com/v1/repos/fleet", "", ""},
		{"https://git.test", "", ""},
	} {
		repository, err := remote.ParseURL(test.repository)
		if err != nil {
			t.Fatal(err)
		}
		if got := githost.CommitURL(repository.Address(), test.kind, "abc"); got != test.want {
			t.Errorf("%s: got %q, want %q", test.repository, got, test.want)
		}
	}
}

func TestCommitURLDropsTheUserAndRefusesOtherSchemes(t *testing.T) {
	repository := url.URL{Scheme: "https", User: url.UserPassword("bob", "secret"), Host: "git.test", Path: "/a/b"}
	if got := githost.CommitURL(repository, "", "abc"); got != "https://git.test/a/b/commit/abc" {
		t.Errorf("got %q", got)
	}
	repository.Scheme = "javascript"
	if got := githost.CommitURL(repository, "", "abc"); got != "" {
		t.Errorf("got %q", got)
	}
}
