package fleethistory

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

const (
	hubName     = "GitOps Reverser"
	hubIdentity = hubName + " <noreply@configbutler.ai>"
	// listedChanges is how many changes the body of a mirror's message lists.
	listedChanges = 20
)

type writer struct {
	// out keeps its first error until Flush.
	out     *bufio.Writer
	random  *rand.Rand
	changes []Change
	// objects has each cluster's objects. Jobs come and go, and are not among them.
	objects [Clusters][]*Object
	// jobs has each cluster's Job, or nil.
	jobs [Clusters]*Object
	// number and now are those of the commit that is being made.
	number int
	now    time.Time
}

type author struct {
	name, tool string
	isPerson   bool
}

// commit changes objects of one cluster in one way.
type commit struct {
	author  author
	subject string
	action  string
	objects []*Object
	// oldTags has each object's tag before the commit, if that gave them a new image.
	oldTags map[*Object]string
	// inGit is true if a person made the commit with git, so that it has no trailers.
	inGit bool
}

func (w *writer) write(c commit) {
	identity := fmt.Sprintf("%s <%s@example.com>", c.author.name, strings.ReplaceAll(c.author.name, ":", "-"))
	if c.author.name == hubName {
		identity = hubIdentity
	}
	committer, message := hubIdentity, c.mirrorMessage()
	if c.inGit {
		committer, message = identity, c.subject+"\n"
	}
	w.printf("commit refs/heads/main\nauthor %s %d +0000\ncommitter %s %[2]d +0000\ndata %[4]d\n%[5]s\n",
		identity, w.now.Unix(), committer, len(message), message)
	for _, o := range c.objects {
		if c.action == "deleted" {
			w.printf("D %s\n", o.File())
		} else {
			content := o.YAML()
			w.printf("M 100644 inline %s\ndata %d\n%s\n", o.File(), len(content), content)
		}
		change := Change{Object: o, Time: w.now, Author: c.author.name, Action: c.action, ByPerson: c.author.isPerson}
		if c.oldTags != nil {
			change.OldTag, change.Tag = c.oldTags[o], o.Tag
		}
		w.changes = append(w.changes, change)
	}
}

func (w *writer) printf(format string, args ...any) { _, _ = fmt.Fprintf(w.out, format, args...) }

func (c commit) mirrorMessage() string {
	cluster := ClusterName(c.objects[0].Cluster)
	operation := map[string]string{"created": "CREATE", "changed": "UPDATE", "deleted": "DELETE"}[c.action]
	lines := []string{cluster + ": " + c.subject, ""}
	for _, o := range c.objects[:min(len(c.objects), listedChanges)] {
		lines = append(lines, fmt.Sprintf("%s %s/%s/%s/%s", operation, o.apiVersion(), o.resource, o.Namespace, o.Name))
	}
	if rest := len(c.objects) - listedChanges; rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	lines = append(lines, "", "Cluster: "+cluster, "Git-Target: bench/"+cluster)
	if c.author.tool != "" {
		lines = append(lines, "Field-Manager: "+c.author.tool)
	}
	return strings.Join(lines, "\n") + "\n"
}
