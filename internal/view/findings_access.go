package view

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"net/url"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/web/link"
)

const hiddenMessage = "the message is shown only to those who may get the GitTarget"

// seenEntry is an entry of a report, without what its reader may not know.
type seenEntry struct {
	report.Entry
	source *Source
	report *report.Report
	// statesNoNamespace is true if the target's rules give the object its namespace. The index then has none for it.
	statesNoNamespace bool
}

// entriesOf returns the entries that the source shows of one of its reports.
func (s *Source) entriesOf(r *report.Report) iter.Seq[seenEntry] {
	return func(yield func(seenEntry) bool) {
		for _, entry := range r.Entries {
			isShown := true
			if !s.All {
				entry, isShown = withinNamespaces(entry, s.Namespaces)
			}
			if isShown && !yield(seenEntry{Entry: entry, source: s, report: r}) {
				return
			}
		}
	}
}

// withinNamespaces returns what an entry may tell a reader who sees only some namespaces.
func withinNamespaces(entry report.Entry, namespaces []string) (_ report.Entry, isShown bool) {
	sees := func(id manifest.ID) bool { return id.Namespace != "" && slices.Contains(namespaces, id.Namespace) }
	// A binding may name an account of any namespace, so its finding would tell what exists there.
	if !sees(entry.Object) || entry.Check == policy.CheckReferences && entry.Object.Kind == "RoleBinding" {
		return report.Entry{}, false
	}
	entry.File, entry.Kustomization = "", ""
	// A policy may quote its params, and a check that could not run may name any file.
	if entry.Check == policy.CheckPolicyRef || entry.Result == policy.Unknown {
		entry.Message = hiddenMessage
	}
	if origin := entry.Origin; origin != nil && origin.Changed.Kind != "" && !sees(origin.Changed) {
		entry.Origin, entry.NoOrigin = nil, "a change that you may not see brought it in"
	}
	if entry.Exception != nil {
		entry.Exception = &policy.Exception{Expires: entry.Exception.Expires}
	}
	return entry, true
}

func (e seenEntry) cluster() string { return cmp.Or(e.source.Cluster, e.report.Cluster) }

// changed returns the object whose change brought the finding in. The entry must have an origin.
func (e seenEntry) changed() manifest.ID { return cmp.Or(e.Origin.Changed, e.Object) }

func (e seenEntry) id() string {
	identity := fmt.Appendf(nil, "%q", []string{
		e.report.PolicyCheck, e.report.Dir, e.source.Target, e.Object.Group, e.Object.String(), e.File, e.Key(),
	})
	return fmt.Sprintf("%.12x", sha256.Sum256(identity))
}

func (e seenEntry) view() PolicyFinding {
	id := e.Object
	finding := PolicyFinding{
		ID: e.id(), State: e.State(), Cluster: e.cluster(), Target: e.source.Target,
		Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name, File: e.File,
		Check: e.Check, Rule: e.Rule, Field: e.Field, Message: e.Message, NoOrigin: e.NoOrigin,
	}
	if e.source.All {
		finding.PolicyCheck = e.report.PolicyCheck
	}
	if id.Kind != "" {
		ref := e.ref(id)
		if ref.Cluster == "" {
			ref.File = cmp.Or(e.Kustomization, e.File)
		}
		finding.Link = link.Object(ref)
	}
	if origin := e.Origin; origin != nil {
		finding.Introduced = &Origin{
			Commit: origin.Commit, Time: timeAt(origin.Time.Unix()), Author: origin.Author, Link: e.originLink(),
		}
	}
	if exception := e.Exception; exception != nil {
		finding.Exception = &FindingException{Reason: exception.Reason, Expires: timeAt(exception.Expires.Unix())}
	}
	return finding
}

func (e seenEntry) ref(id manifest.ID) link.Ref {
	if id = objects.Key(id); e.statesNoNamespace {
		id.Namespace = ""
	}
	return link.Ref{
		Cluster: e.source.Cluster, Target: e.source.Target,
		Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name,
	}
}

// originLink leads to the change. Where only a file could name that, it leads to the timeline, since files move.
func (e seenEntry) originLink() string {
	ref := e.ref(e.changed())
	if ref.Cluster != "" {
		return link.Change(ref, e.Origin.Commit)
	}
	return link.To(link.TimelinePath, url.Values{"commit": {e.Origin.Commit}, "kind": {ref.Kind}, "name": {ref.Name}})
}
