package remote_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/gittest/realgit"
	"github.com/backflow-hub/backflow/engine/remote"
)

const errGuarded = remote.Refusal("the guard says no")

// countingGuard allows a number of calls of Allow, and redirects to one URL.
type countingGuard struct {
	allowsLeft atomic.Int32
	redirectTo string
}

func (g *countingGuard) Allow(context.Context) error {
	if g.allowsLeft.Add(-1) < 0 {
		return errGuarded
	}
	return nil
}

func (g *countingGuard) AllowRedirect(_ context.Context, to remote.URL) error {
	if address := to.Address(); address.String() != g.redirectTo {
		return errGuarded
	}
	return nil
}

func (f *fixture) connectGuarded(address string, credentials remote.Credentials, allows int32, redirectTo string) {
	f.Helper()
	url, err := remote.ParseURL(address)
	f.Expect(err).NotTo(HaveOccurred())
	guard := &countingGuard{redirectTo: redirectTo}
	guard.allowsLeft.Store(allows)
	f.client, err = remote.NewGuarded(url, credentials, guard)
	f.Expect(err).NotTo(HaveOccurred())
}

func TestAGuardIsAskedBeforeConnectingAndBeforeSending(t *testing.T) {
	f, sshServer := newRealFixture(t), realgit.ServeSSH(t)
	hostKeys, err := remote.ParseHostKeys(sshServer.KnownHosts)
	f.Expect(err).NotTo(HaveOccurred())
	credentials := remote.Credentials{Password: f.repo.Server.Password, SSHKey: sshServer.UserKey, HostKeys: hostKeys}
	var head git.Head
	for _, address := range []string{f.repo.URL, "ssh://" + sshServer.Address + f.repo.Dir} {
		f.connectGuarded(address, credentials, 0, "")
		f.Expect(f.client.Check(t.Context())).To(MatchError(errGuarded), address)

		f.connectGuarded(address, credentials, 2, "")
		head = f.push(head, files{"a": address})

		f.connectGuarded(address, credentials, 1, "")
		f.Expect(f.tryPush(head, files{"b": "1"})).To(MatchError(errGuarded), address)
		f.expectBranchAt("main", head.Commit)
	}
}

func TestAGuardDecidesOnARedirect(t *testing.T) {
	f := newRealFixture(t)
	credentials := remote.Credentials{Password: f.repo.Server.Password}
	var requests atomic.Int32
	f.repo.Repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		requests.Add(1)
		next.ServeHTTP(w, r)
	})
	redirecting := func(name, moreQuery string) string {
		old, err := f.repo.Server.NewRepo(name)
		f.Expect(err).NotTo(HaveOccurred())
		old.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, strings.Replace(r.URL.RequestURI(), name, "repo", 1)+moreQuery, http.StatusFound)
		})
		return old.URL
	}
	renamed := redirecting("renamed", "")

	f.connectGuarded(renamed, credentials, 100, "")
	f.Expect(f.tryPush(git.Head{}, files{"a": "1"})).To(MatchError(errGuarded))
	f.connectGuarded(redirecting("with-query", "&repository=other"), credentials, 100, f.repo.URL)
	f.Expect(f.client.Check(t.Context())).To(MatchError(errGuarded))
	f.Expect(requests.Load()).To(BeZero())

	f.connectGuarded(renamed, credentials, 100, f.repo.URL)
	f.push(git.Head{}, files{"a": "1"})
	f.fetch(git.Commit{})
}

func TestAGuardHearsOfARepositoryOnAnotherHost(t *testing.T) {
	f := newRealFixture(t)
	moved := strings.Replace(f.repo.URL, "127.0.0.1", "localhost", 1)
	check := func(redirectTo, allowed string) error {
		f.repo.Repo.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, redirectTo, http.StatusFound)
		})
		f.connectGuarded(f.repo.URL, remote.Credentials{Password: f.repo.Server.Password}, 100, allowed)
		return f.client.Check(t.Context())
	}
	const refs = "/info/refs?service=git-receive-pack"
	notFollowed := MatchError(ContainSubstring("redirects elsewhere"))
	f.Expect(check(moved+refs, "")).To(MatchError(errGuarded))
	f.Expect(check(moved+refs, moved)).To(notFollowed)
	f.Expect(check(moved+"/sign-in?next="+refs, "")).To(notFollowed)
}
