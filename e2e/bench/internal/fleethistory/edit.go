package fleethistory

import (
	"fmt"
	"slices"
)

func pick[T any](w *writer, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *writer) snapshot(cluster int) commit {
	objects := objectsOf(cluster)
	w.objects[cluster] = objects
	return commit{
		author:  author{name: hubName},
		subject: fmt.Sprintf("first snapshot, %d objects", len(objects)),
		action:  "created",
		objects: objects,
	}
}

// edit makes one of the commits that follow the snapshots.
func (w *writer) edit() commit {
	cluster := w.random.IntN(QuietCluster)
	if w.number < oldestCommits && w.number%20 == 0 {
		cluster = QuietCluster
	}
	switch percent := w.random.IntN(100); {
	case percent < 40:
		return w.setImage(w.author(), w.object(cluster, "Deployment", "StatefulSet", "CronJob"))
	case percent < 44:
		return w.release(cluster)
	case percent < 60:
		return w.scale(w.object(cluster, "Deployment"))
	case percent < 70:
		return w.runJob(cluster)
	case percent < 71:
		c := w.revise(w.person(), w.object(cluster, "ConfigMap"))
		c.subject, c.inGit = "Raise the timeout", true
		return c
	case percent < 90:
		return w.revise(w.author(), w.object(cluster, "ConfigMap", "Deployment"))
	default:
		return w.revise(w.author(), w.object(cluster, "Service", "Ingress", "Role", "Secret"))
	}
}

func (w *writer) object(cluster int, kinds ...string) *Object {
	for {
		if o := pick(w, w.objects[cluster]...); slices.Contains(kinds, o.Kind) {
			return o
		}
	}
}

// author returns a person for a third of the changes, and otherwise a GitOps tool.
func (w *writer) author() author {
	return pick(w, w.person(),
		author{name: "system:serviceaccount:flux-system:kustomize-controller", tool: "kustomize-controller"},
		author{name: "system:serviceaccount:argocd:argocd-application-controller", tool: "argocd-controller"})
}

// person returns one of 200 people, or RareAuthor. No name is part of another.
func (w *writer) person() author {
	name := pick(w, "alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi", "ivan", "judy")
	name += fmt.Sprintf("%02d", w.random.IntN(20))
	if w.number < oldestCommits && w.number%5 == 0 {
		name = RareAuthor
	}
	return author{name: name, tool: pick(w, "kubectl-edit", "kubectl-set", "kubectl-patch", "k9s"), isPerson: true}
}

// setImage gives the objects a tag that no other commit has.
func (w *writer) setImage(by author, objects ...*Object) commit {
	tag := fmt.Sprintf("2.%d.%03d", w.number/1000, w.number%1000)
	first := objects[0]
	subject := fmt.Sprintf("%s/%s image %s → %s", first.Namespace, first.Name, first.Tag, tag)
	if len(objects) > 1 {
		subject = fmt.Sprintf("%d objects in %s: %[1]d updated", len(objects), first.Namespace)
	}
	oldTags := map[*Object]string{}
	for _, o := range objects {
		oldTags[o], o.Tag = o.Tag, tag
	}
	return commit{author: by, subject: subject, action: "changed", objects: objects, oldTags: oldTags}
}

// release sets the image of every Deployment of a namespace.
func (w *writer) release(cluster int) commit {
	namespace := w.object(cluster, "Deployment").Namespace
	return w.setImage(w.author(), slices.DeleteFunc(slices.Clone(w.objects[cluster]), func(o *Object) bool {
		return o.Namespace != namespace || o.Kind != "Deployment"
	})...)
}

func (w *writer) scale(o *Object) commit {
	before := o.replicas
	o.replicas = 2 + (before-1+w.random.IntN(7))%8
	subject := fmt.Sprintf("scale %s/%s %d → %d", o.Namespace, o.Name, before, o.replicas)
	return commit{author: w.author(), subject: subject, action: "changed", objects: []*Object{o}}
}

// revise changes the one setting that each kind has.
func (w *writer) revise(by author, o *Object) commit {
	o.revision++
	subject := fmt.Sprintf("update %s %s/%s", o.Kind, o.Namespace, o.Name)
	return commit{author: by, subject: subject, action: "changed", objects: []*Object{o}}
}

// runJob deletes a cluster's Job, or else creates one. Each has a new name, so the number of names grows.
func (w *writer) runJob(cluster int) commit {
	job, verb, action := w.jobs[cluster], "delete", "deleted"
	w.jobs[cluster] = nil
	if job == nil {
		namespace := w.object(cluster, "Deployment").Namespace
		job = newObject(cluster, namespace, "Job", "batch", "jobs", fmt.Sprint("migrate-", w.number))
		w.jobs[cluster], verb, action = job, "create", "created"
	}
	return commit{
		author:  author{name: "system:serviceaccount:flux-system:helm-controller", tool: "helm-controller"},
		subject: fmt.Sprintf("%s Job %s/%s", verb, job.Namespace, job.Name),
		action:  action,
		objects: []*Object{job},
	}
}
