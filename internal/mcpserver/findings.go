package mcpserver

import (
	"context"
	"net/url"
	"time"

	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/view"
)

// maxFindingGroups is the most clusters, rules and authors to count findings by.
const maxFindingGroups = 10

const uncheckedNote = "Nothing was checked, so do not conclude that no rule is broken. The user can start backflow " +
	"mcp with the flags of backflow check, such as --pod-security, or with --hub-context for a hub's PolicyChecks."

func (s *server) addFindingsTool() {
	tool[findingsArguments, findings]{
		name: "list_findings", title: "List broken rules", pageSize: 25, read: s.listFindings,
		description: "List the rules that objects break now, newest first, each with the commit and the author that " +
			`brought it in, and count them by cluster, rule and author. Use it for "where do we break our own ` +
			`rules?", "since when?" and "who did it?". The state unknown means that a check could not run, and never ` +
			"that it passed. Use get_change with a finding's commit to see the diff.",
	}.addTo(s)
}

type findingsArguments struct {
	clusterFilter
	objectFilter
	Q      string `json:"q,omitempty" jsonschema:"Text in an object's name, a rule, a field or a message."`
	Check  string `json:"check,omitempty" jsonschema:"One of podSecurity, policyRef, references, images and upgrade."`
	Rule   string `json:"rule,omitempty" jsonschema:"Only this rule."`
	Author string `json:"author,omitempty" jsonschema:"Text in the name or email of who brought the finding in."`
	Since  string `json:"since,omitempty" jsonschema:"Only findings newer than an age such as 3d, or an RFC 3339 time."`
	Commit string `json:"commit,omitempty" jsonschema:"Only what this commit brought in: a hash, or the start of one."`
	State  string `json:"state,omitempty" jsonschema:"fail, unknown or excepted. The default is the first two."`
	page
}

type findings struct {
	remarks
	Checked  bool                     `json:"checked" jsonschema:"False if no check has a result."`
	Counts   view.FindingCounts       `json:"counts" jsonschema:"Of all that the filters select, in any state."`
	Clusters []view.FindingsOfCluster `json:"clusters" jsonschema:"The 10 with the most findings."`
	Rules    []view.FindingsOfRule    `json:"rules" jsonschema:"The 10 with the most findings."`
	Authors  []view.FindingsOfAuthor  `json:"authors" jsonschema:"The 10 with the most findings."`
	Items    []finding                `json:"items"`
	nextPage
}

type finding struct {
	State     report.State           `json:"state"`
	Cluster   string                 `json:"cluster,omitempty"`
	Group     string                 `json:"group,omitempty"`
	Kind      string                 `json:"kind,omitempty"`
	Namespace string                 `json:"namespace,omitempty"`
	Name      string                 `json:"name,omitempty"`
	File      string                 `json:"file,omitempty"`
	Check     string                 `json:"check,omitempty"`
	Rule      string                 `json:"rule,omitempty"`
	Field     string                 `json:"field,omitempty"`
	Message   string                 `json:"message"`
	Commit    string                 `json:"commit,omitempty" jsonschema:"The commit that brought the finding in."`
	Since     time.Time              `json:"since,omitzero"`
	Author    string                 `json:"author,omitempty"`
	NoOrigin  string                 `json:"noOrigin,omitempty" jsonschema:"Why the commit is not known."`
	Exception *view.FindingException `json:"exception,omitempty"`
}

func (s *server) listFindings(ctx context.Context, _ findingsArguments, values url.Values) (findings, error) {
	query, err := view.ParseFindingsQuery(values, time.Now())
	if err != nil {
		return findings{}, err
	}
	access, err := s.findingsAccess(ctx)
	if err != nil {
		return findings{}, err
	}
	found, err := view.ReadFindings(ctx, access, query)
	if !found.Checked {
		found.Notes = append(found.Notes, uncheckedNote)
	}
	answer := findings{
		remarks: newRemarks(view.Progress{Warnings: found.Warnings}, found.Notes...),
		Checked: found.Checked, Counts: found.Counts,
		Items: convert(found.Items, newFinding), nextPage: nextPage{found.Next},
	}
	answer.Clusters, _ = first(found.Clusters, maxFindingGroups)
	answer.Rules, _ = first(found.Rules, maxFindingGroups)
	answer.Authors, _ = first(found.Authors, maxFindingGroups)
	return answer, err
}

func (s *server) findingsAccess(ctx context.Context) (view.Access, error) {
	if s.HubFindings != nil {
		return s.HubFindings(ctx)
	}
	return s.access(ctx), nil
}

func newFinding(f view.PolicyFinding) finding {
	short := finding{
		State: f.State, Cluster: f.Cluster, Group: f.Group, Kind: f.Kind, Namespace: f.Namespace, Name: f.Name,
		File: f.File, Check: f.Check, Rule: f.Rule, Field: f.Field, Message: f.Message, NoOrigin: f.NoOrigin,
		Exception: f.Exception,
	}
	if origin := f.Introduced; origin != nil {
		short.Commit, short.Since, short.Author = origin.Commit, origin.Time, origin.Author
	}
	return short
}
