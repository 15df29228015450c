// Package historytest gives tests the history of a small fleet, in a repository that the git program writes.
//
// It imports nothing that reads history, so the tests of any package can use it. For a view.Access to such a
// repository, see internal/view/viewtest.
package historytest

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Branch is the branch that commits go to, and the repository's HEAD.
const Branch = "main"

// Start returns the time of a repository's first commit, unless that has its own.
func Start() time.Time { return time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC) }

// Files are contents by their paths from the root of the repository. An empty content deletes a file.
type Files map[string]string

// Commit is a commit to make.
type Commit struct {
	// Author is a name, and alice by default. The email is the name at example.com.
	Author string
	// Cluster makes it a mirror's commit, with the trailers of the GitTarget fleet/CLUSTER. Without it, it is a commit
	// that a person made in Git.
	Cluster string
	// Tool is the Field-Manager trailer of a mirror's commit.
	Tool string
	// Time is when the change happened. It is a minute after the latest so far by default.
	Time time.Time
	// Message comes before the trailers. It is "Update" by default.
	Message string
	Files   Files
}

// Repo is a bare repository. Its methods fail the test on an error.
type Repo struct {
	Dir string

	t testing.TB
	// latest is the latest time of a commit.
	latest time.Time
}

// NewRepo returns a repository with no commit.
func NewRepo(t testing.TB) *Repo { return InitRepo(t, t.TempDir()) }

// InitRepo is NewRepo in a given folder.
func InitRepo(t testing.TB, dir string) *Repo {
	t.Helper()
	r := &Repo{Dir: dir, t: t, latest: Start().Add(-time.Minute)}
	r.Git("init", "--quiet", "--bare", "--template=", "--initial-branch="+Branch)
	return r
}

// Git runs git in the repository, and returns what it prints without the space around that.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.run("", args...)
}

// Commit adds one commit to the branch, and returns its hash.
func (r *Repo) Commit(commit Commit) string {
	r.t.Helper()
	return r.CommitAll(commit)[0]
}

// CommitAll adds commits as one push would, and returns their hashes. It is much quicker than adding each.
func (r *Repo) CommitAll(commits ...Commit) []string {
	r.t.Helper()
	var script strings.Builder
	parent := r.Git("for-each-ref", "--format=%(objectname)", "refs/heads/"+Branch)
	for i, commit := range commits {
		if commit.Time.IsZero() {
			commit.Time = r.latest.Add(time.Minute)
		}
		if commit.Time.After(r.latest) {
			r.latest = commit.Time
		}
		fmt.Fprintf(&script, "commit refs/heads/%s\nmark :%d\n%s", Branch, i+1, commit.header(r.latest))
		if i == 0 && parent != "" {
			fmt.Fprintf(&script, "from %s\n", parent)
		}
		fmt.Fprintf(&script, "%s\nget-mark :%d\n", commit.Files.commands(), i+1)
	}
	return strings.Fields(r.run(script.String(), "fast-import", "--quiet"))
}

// Reset moves the branch to a commit, as a force push does.
func (r *Repo) Reset(commit string) {
	r.t.Helper()
	r.Git("update-ref", "refs/heads/"+Branch, commit)
}

func (r *Repo) run(input string, args ...string) string {
	r.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = r.Dir, strings.NewReader(input), &stderr
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=alice", "GIT_AUTHOR_EMAIL=alice@example.com",
		"GIT_COMMITTER_NAME=alice", "GIT_COMMITTER_EMAIL=alice@example.com")
	output, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(output))
}

// header returns the commit's people and message, for git fast-import. A mirror may push long after a change.
func (c Commit) header(pushed time.Time) string {
	name := cmp.Or(c.Author, "alice")
	author := fmt.Sprintf("%s <%s@example.com> %d +0000", name, strings.ReplaceAll(name, " ", "."), c.Time.Unix())
	committer, message := author, cmp.Or(c.Message, "Update")+"\n"
	if c.Cluster != "" {
		committer = fmt.Sprintf("Backflow <noreply@configbutler.ai> %d +0000", pushed.Unix())
		message += fmt.Sprintf("\nCluster: %s\nGit-Target: %s\n", c.Cluster, Target(c.Cluster))
		if c.Tool != "" {
			message += "Field-Manager: " + c.Tool + "\n"
		}
	}
	return fmt.Sprintf("author %s\ncommitter %s\ndata %d\n%s", author, committer, len(message), message)
}

// commands returns the edits, for git fast-import.
func (f Files) commands() string {
	var script strings.Builder
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if f[path] == "" {
			fmt.Fprintf(&script, "D %s\n", strconv.Quote(path))
		} else {
			fmt.Fprintf(&script, "M 100644 inline %s\ndata %d\n%s\n", strconv.Quote(path), len(f[path]), f[path])
		}
	}
	return script.String()
}
