package reports

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/names"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

const (
	source = "backflow"
	// reportLabel is the value of manifest.CheckpointLabel. A hub that mirrored its Reports would check them in turn.
	reportLabel = "report"

	// Each of these is a label and an annotation. The label is shortened if the name is too long for one.
	policyCheckKey = "backflow.dev/policy-check"
	targetKey      = "backflow.dev/target"
	clusterKey     = "backflow.dev/cluster"
	// omittedKey is an annotation with a JSON list of report.Count.
	omittedKey = "backflow.dev/omitted"

	// These are the rules of the two results that are about the whole Report.
	problemRule = "not-checked"
	omittedRule = "left-out"

	// maxTextLength bounds a text that nothing else does, such as a name in a file or the author of a commit.
	maxTextLength = 1024
)

// The properties of a result.
const (
	// Policy Reporter takes resultID for the primary key of a result, across all Reports. Without it, equal findings of
	// two clusters would be one.
	idProperty        = "resultID"
	clusterProperty   = "cluster"
	targetProperty    = "target"
	checkProperty     = "check"
	fieldProperty     = "field"
	fileProperty      = "file"
	commitProperty    = "commit"
	authorProperty    = "author"
	emailProperty     = "email"
	sinceProperty     = "since"
	changedProperty   = "causedByChangeOf"
	noOriginProperty  = "commitUnknown"
	exceptionProperty = "exception"
	expiresProperty   = "exceptionExpires"
)

// Name returns the name of the Report that a PolicyCheck has for a target.
func Name(check, target string) string {
	return names.WithHash(check+"-"+target, 200, check+"/"+target)
}

// encoder makes the Report of one target.
type encoder struct {
	check   *fleetapi.PolicyCheck
	target  string
	cluster string
	// firstSeen has the timestamps of the stored Report, by result ID.
	firstSeen map[string]int64
	now       time.Time
}

// encode returns the same Report for the same findings, in whatever order they come. It has no scope, because Policy
// Reporter would then take the scope's kind for that of every result.
func (e encoder) encode(found report.Report) *openreports.Report {
	encoded := &openreports.Report{
		ObjectMeta: e.metadata(),
		Source:     source,
		Summary:    summaryOf(found),
		Configuration: &openreports.ReportConfiguration{Limits: openreports.Limits{
			MaxResults: MaxResults, StatusFilter: []openreports.StatusFilter{"fail", "warn", "error", "skip"},
		}},
	}
	if found.Problem != "" {
		encoded.Results = append(encoded.Results, e.aboutReport(problemRule, "error", found.Problem))
	}
	results, omitted := bound(found.Entries, e.result)
	if len(omitted) > 0 {
		message := fmt.Sprintf("%d of %d findings are left out, to bound the size of this report. The summary counts "+
			"them, and backflow check lists them.", len(found.Entries)-len(results), len(found.Entries))
		encoded.Results = append(encoded.Results, e.aboutReport(omittedRule, "warn", message))
		encoded.Summary.Warn++
		counts, _ := json.Marshal(omitted)
		encoded.Annotations[omittedKey] = string(counts)
	}
	encoded.Results = append(encoded.Results, results...)
	return encoded
}

func (e encoder) metadata() metav1.ObjectMeta {
	annotations := map[string]string{policyCheckKey: e.check.Name, targetKey: e.target, clusterKey: e.cluster}
	labels := map[string]string{"app.kubernetes.io/managed-by": source, manifest.CheckpointLabel: reportLabel}
	for key, name := range annotations {
		if len(name) > validation.LabelValueMaxLength {
			name = names.WithHash(name, 50, name)
		}
		labels[key] = name
	}
	return metav1.ObjectMeta{
		Namespace: e.check.Namespace, Name: Name(e.check.Name, e.target), Labels: labels, Annotations: annotations,
		OwnerReferences: []metav1.OwnerReference{{
			APIVersion: fleetapi.Group + "/" + fleetapi.Version, Kind: "PolicyCheck",
			Name: e.check.Name, UID: e.check.UID, Controller: new(true),
		}},
	}
}

func summaryOf(found report.Report) openreports.ReportSummary {
	counts := map[report.State]int{}
	for _, entry := range found.Entries {
		counts[entry.State()]++
	}
	if found.Problem != "" {
		// What passed in an earlier run may not pass now.
		found.Passed = 0
		counts[report.Unknown]++
	}
	return openreports.ReportSummary{
		Pass: found.Passed, Fail: counts[report.Failed], Error: counts[report.Unknown], Skip: counts[report.Excepted],
	}
}

func (e encoder) result(entry report.Entry) openreports.ReportResult {
	state := entry.State()
	// The state is part of the ID, so that Policy Reporter announces a finding whose exception has expired.
	result := e.newResult(hashOf(identityOf(entry.Object), unreadFile(entry), entry.Key(), string(state)))
	result.Policy, result.Rule, result.Description = cmp.Or(entry.Check, source), entry.Rule, entry.Message
	if entry.Check == policy.CheckPolicyRef && entry.Rule != "" {
		result.Policy = entry.Rule
	}
	switch state {
	case report.Failed:
		result.Result = "fail"
	case report.Unknown:
		result.Result = "error"
	case report.Excepted:
		result.Result = "skip"
	}
	if id := entry.Object; id.Kind != "" {
		result.Subjects = []corev1.ObjectReference{{
			APIVersion: schema.GroupVersion{Group: id.Group, Version: id.Version}.String(), Kind: id.Kind,
			Namespace: id.Namespace, Name: id.Name,
			// Git has no uid, and Policy Reporter needs one to tell an object from its namesakes in other clusters.
			UID: types.UID(hashOf(e.check.Namespace, e.target, identityOf(id))),
		}}
	}
	for key, value := range propertiesOf(entry) {
		result.Properties[key] = phrase.Shorten(strings.ToValidUTF8(value, "\ufffd"), maxTextLength)
	}
	return result
}

func propertiesOf(entry report.Entry) map[string]string {
	properties := map[string]string{
		checkProperty: entry.Check, fieldProperty: entry.Field, fileProperty: entry.File,
		noOriginProperty: entry.NoOrigin,
	}
	if origin := entry.Origin; origin != nil {
		properties[commitProperty], properties[sinceProperty] = origin.Commit, origin.Time.UTC().Format(time.RFC3339)
		properties[authorProperty], properties[emailProperty] = origin.Author, origin.Email
		if changed := origin.Changed; changed.Kind != "" {
			properties[changedProperty] = identityOf(changed)
		}
	}
	if exception := entry.Exception; exception != nil {
		properties[exceptionProperty] = exception.Reason
		properties[expiresProperty] = exception.Expires.UTC().Format(time.RFC3339)
	}
	maps.DeleteFunc(properties, func(_, value string) bool { return value == "" })
	return properties
}

// unreadFile identifies an entry that has no object.
func unreadFile(entry report.Entry) string {
	if entry.Object.Kind != "" {
		return ""
	}
	return entry.File
}

func (e encoder) aboutReport(rule string, outcome openreports.Result, message string) openreports.ReportResult {
	result := e.newResult(rule)
	result.Policy, result.Rule, result.Result = source, rule, outcome
	result.Description = phrase.Shorten(strings.ToValidUTF8(message, "\ufffd"), maxTextLength)
	result.Subjects = []corev1.ObjectReference{{
		APIVersion: fleetapi.Group + "/" + fleetapi.Version, Kind: "PolicyCheck",
		Namespace: e.check.Namespace, Name: e.check.Name, UID: e.check.UID,
	}}
	return result
}

// newResult returns a result whose timestamp is when the hub first reported it. The commit's time would not do, because
// Policy Reporter announces no result that is older than its own start.
func (e encoder) newResult(identity string) openreports.ReportResult {
	id := hashOf(e.check.Namespace, e.check.Name, e.target, identity)
	return openreports.ReportResult{
		Source: source,
		// Policy Reporter can group and filter by category, and not by a property.
		Category:   e.cluster,
		Scored:     true,
		Timestamp:  metav1.Timestamp{Seconds: cmp.Or(e.firstSeen[id], e.now.Unix())},
		Properties: map[string]string{idProperty: id, clusterProperty: e.cluster, targetProperty: e.target},
	}
}

func hashOf(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// identityOf leaves out the version, in which an object may change and stay the same.
func identityOf(id manifest.ID) string {
	return objects.KindOf(id).String() + "/" + id.Namespace + "/" + id.Name
}
