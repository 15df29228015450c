package openreport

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

// Options say whose Report to make.
type Options struct {
	Check *fleetapi.PolicyCheck
	// Target is the name of a GitTarget in the PolicyCheck's namespace.
	Target string
	// FirstSeen has the Timestamps of the Report that is stored. A result that it lacks gets Now.
	FirstSeen map[string]int64
	Now       time.Time
}

type encoder struct {
	Options
	cluster string
}

// Encode returns the same Report for the same findings, in whatever order they come. It has no scope, because Policy
// Reporter would then take the scope's kind for that of every result.
func Encode(found report.Report, options Options) *openreports.Report {
	e := encoder{Options: options, cluster: found.Cluster}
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
		encoded.Annotations[OmittedKey] = string(counts)
	}
	encoded.Results = append(encoded.Results, results...)
	return encoded
}

func (e encoder) metadata() metav1.ObjectMeta {
	annotations := map[string]string{policyCheckKey: e.Check.Name, targetKey: e.Target, clusterKey: e.cluster}
	labels := map[string]string{"app.kubernetes.io/managed-by": source, manifest.CheckpointLabel: reportLabel}
	for key, name := range annotations {
		if len(name) > validation.LabelValueMaxLength {
			name = names.WithHash(name, 50, name)
		}
		labels[key] = name
	}
	return metav1.ObjectMeta{
		Namespace: e.Check.Namespace, Name: Name(e.Check.Name, e.Target), Labels: labels, Annotations: annotations,
		OwnerReferences: []metav1.OwnerReference{{
			APIVersion: fleetapi.Group + "/" + fleetapi.Version, Kind: "PolicyCheck",
			Name: e.Check.Name, UID: e.Check.UID, Controller: new(true),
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
			UID: types.UID(hashOf(e.Check.Namespace, e.Target, identityOf(id))),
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
		Namespace: e.Check.Namespace, Name: e.Check.Name, UID: e.Check.UID,
	}}
	return result
}

// newResult returns a result whose timestamp is when the hub first reported it. The commit's time would not do, because
// Policy Reporter announces no result that is older than its own start.
func (e encoder) newResult(identity string) openreports.ReportResult {
	id := hashOf(e.Check.Namespace, e.Check.Name, e.Target, identity)
	return openreports.ReportResult{
		Source: source,
		// Policy Reporter can group and filter by category, and not by a property.
		Category:   e.cluster,
		Scored:     true,
		Timestamp:  metav1.Timestamp{Seconds: cmp.Or(e.FirstSeen[id], e.Now.Unix())},
		Properties: map[string]string{idProperty: id, clusterProperty: e.cluster, targetProperty: e.Target},
	}
}

func hashOf(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// identityOf leaves out the version, in which an object may change and stay the same.
func identityOf(id manifest.ID) string {
	return objects.KindOf(id).String() + "/" + id.Namespace + "/" + id.Name
}
