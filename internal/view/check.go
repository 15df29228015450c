package view

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/policy/scan"
)

// Check is what some policy checks found at a commit.
type Check struct {
	Commit string `json:"commit"`
	CheckCounts
	Clusters []CheckCluster `json:"clusters"`
	// Findings are sorted by cluster and object.
	Findings []CheckFinding `json:"findings"`
	// Notes are sentences on what the result leaves out.
	Notes []string `json:"notes,omitempty"`
}

// CheckCounts has the numbers of objects, and of findings by their result.
type CheckCounts struct {
	Objects int `json:"objects"`
	// Judged are the objects that a check applies to.
	Judged   int `json:"judged"`
	Failed   int `json:"failed"`
	Unknown  int `json:"unknown"`
	Excepted int `json:"excepted"`
}

func (c *CheckCounts) count(state report.State) {
	switch state {
	case report.Failed:
		c.Failed++
	case report.Unknown:
		c.Unknown++
	case report.Excepted:
		c.Excepted++
	}
}

// CheckCluster is a folder that was judged as one cluster.
type CheckCluster struct {
	Cluster string `json:"cluster,omitempty"`
	Path    string `json:"path"`
	CheckCounts
}

// CheckFinding is a rule that an object breaks or that could not be checked, or a file that cannot be read.
type CheckFinding struct {
	// ID stays the same from one commit to the next.
	ID      string       `json:"id"`
	Result  report.State `json:"result"`
	Cluster string       `json:"cluster,omitempty"`
	// Object is nil for a file that cannot be read.
	Object  *Object `json:"object,omitempty"`
	Check   string  `json:"check,omitempty"`
	Rule    string  `json:"rule,omitempty"`
	Field   string  `json:"field,omitempty"`
	Message string  `json:"message"`
	File    string  `json:"file"`
	Line    int     `json:"line,omitempty"`
	// Kustomization is the file of the build that gave the object.
	Kustomization string `json:"kustomization,omitempty"`
	// Origin is nil if the commit that brought the finding in is not known.
	Origin *CheckOrigin `json:"origin,omitempty"`
	// AtLeastSince is the oldest commit of a shallow clone, if that has the finding already.
	AtLeastSince string          `json:"atLeastSince,omitempty"`
	Exception    *CheckException `json:"exception,omitempty"`
}

// RuleName returns the check and its rule, as in "podSecurity/privileged".
func (f CheckFinding) RuleName() string {
	switch {
	case f.Check == "":
		return "unreadable"
	case f.Rule == "":
		return f.Check
	}
	return f.Check + "/" + f.Rule
}

// CheckOrigin is the commit that brought a finding in.
type CheckOrigin struct {
	Commit string    `json:"commit"`
	Author string    `json:"author"`
	Email  string    `json:"email"`
	Time   time.Time `json:"time"`
	// Changed names the object that the commit changed, if that is not the finding's own.
	Changed string `json:"changed,omitempty"`
}

// CheckException is the exception that covers a finding.
type CheckException struct {
	Reason  string    `json:"reason"`
	Expires time.Time `json:"expires"`
}

// CheckOptions say how to present the results of a Checker.
type CheckOptions struct {
	// Namespaces limits the findings to those of objects in there. Files that cannot be read always count.
	Namespaces []string
	Exceptions policy.Exceptions
	// Now decides which exceptions have expired.
	Now time.Time
}

// NewCheck returns the view of some results.
func NewCheck(commit git.Hash, folders []CheckedFolder, options CheckOptions) Check {
	check := Check{Commit: commit.String(), Clusters: []CheckCluster{}, Findings: []CheckFinding{}}
	for _, f := range folders {
		cluster := CheckCluster{Cluster: f.Cluster, Path: f.Path}
		cluster.Objects, cluster.Judged = f.Objects, f.Judged
		check.Objects, check.Judged = check.Objects+f.Objects, check.Judged+f.Judged
		for _, found := range f.Findings {
			if !options.includes(found.Object) {
				continue
			}
			finding := newCheckFinding(f, found, options)
			check.Findings = append(check.Findings, finding)
			cluster.count(finding.Result)
			check.count(finding.Result)
		}
		check.Clusters = append(check.Clusters, cluster)
	}
	check.Notes = slices.Concat(UnmirroredNotes(folders), expiredNotes(options), shallowNotes(check.Findings))
	return check
}

func (o CheckOptions) includes(id manifest.ID) bool {
	has := func(namespace string) bool { return isInNamespace(id, namespace) }
	return len(o.Namespaces) == 0 || id == manifest.ID{} || slices.ContainsFunc(o.Namespaces, has)
}

func isInNamespace(id manifest.ID, namespace string) bool {
	return id.Namespace == namespace || objects.IsNamespace(id) && id.Name == namespace
}

func newCheckFinding(in CheckedFolder, found scan.Finding, options CheckOptions) CheckFinding {
	sum := sha256.Sum256([]byte(in.Path + "\x00" + found.Key()))
	finding := CheckFinding{
		ID: hex.EncodeToString(sum[:12]), Result: report.Unknown, Cluster: in.Cluster,
		Check: found.Check, Rule: found.Rule, Field: found.Field, Message: found.Message,
		File: found.File, Line: found.Line, Kustomization: found.Kustomization,
	}
	if found.Object != (manifest.ID{}) {
		finding.Object = new(newObject(found.Object))
	}
	if found.Result == policy.Fail {
		finding.Result = report.Failed
	}
	if e := options.Exceptions.Covering(in.Cluster, found.Object, found.Finding, options.Now); e != nil {
		finding.Result, finding.Exception = report.Excepted, &CheckException{Reason: e.Reason, Expires: e.Expires}
	}
	switch origin := found.Origin; {
	case origin.State == scan.Found:
		finding.Origin = &CheckOrigin{
			Commit: origin.Commit.String(), Author: origin.Author.Name, Email: origin.Author.Email, Time: origin.Time,
		}
		if origin.Changed != (manifest.ID{}) {
			finding.Origin.Changed = origin.Changed.String()
		}
	case origin.State == scan.CutShort && !origin.Commit.IsZero():
		finding.AtLeastSince = origin.Commit.String()
	}
	return finding
}

// UnmirroredNotes say which references were not checked, because a folder has no object of their type.
func UnmirroredNotes(folders []CheckedFolder) (notes []string) {
	names := map[string][]string{}
	for _, f := range folders {
		for _, kind := range f.Unmirrored {
			if policy.IsReferentKind(kind) {
				names[kind.Kind] = append(names[kind.Kind], cmp.Or(f.Cluster, "the folder "+f.Path))
			}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(names)) {
		notes = append(notes, fmt.Sprintf("There is no %s in %s, so references to one were not checked. "+
			"If the type is mirrored, name it with --mirrored.", kind, phrase.Abridge(names[kind], 3)))
	}
	return notes
}

func expiredNotes(options CheckOptions) (notes []string) {
	for _, e := range options.Exceptions {
		if !options.Now.Before(e.Expires) {
			expired := e.Expires.Format(time.RFC3339)
			notes = append(notes, fmt.Sprintf("The exception %q expired at %s.", e.Reason, expired))
		}
	}
	return notes
}

func shallowNotes(findings []CheckFinding) []string {
	if !slices.ContainsFunc(findings, func(f CheckFinding) bool { return f.AtLeastSince != "" }) {
		return nil
	}
	return []string{"The clone is shallow, so findings that are as old as the clone name no author. " +
		"Run git fetch --unshallow."}
}
