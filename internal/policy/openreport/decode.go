package openreport

import (
	"encoding/json"
	"strings"
	"time"

	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

// TargetOf returns the GitTarget of a Report. It is in the Report's own namespace, so that no tenant can write findings
// for another's target.
func TargetOf(encoded metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: encoded.GetNamespace(), Name: encoded.GetAnnotations()[targetKey]}
}

// Timestamps returns when each result was first reported, for Options.FirstSeen.
func Timestamps(encoded *openreports.Report) map[string]int64 {
	timestamps := make(map[string]int64, len(encoded.Results))
	for _, result := range encoded.Results {
		timestamps[result.Properties[idProperty]] = result.Timestamp.Seconds
	}
	return timestamps
}

// Decode reads a Report that the hub wrote. A Report has no place for the Subject of a finding, so the result's ID
// stands for it.
func Decode(encoded *openreports.Report) report.Report {
	found := report.Report{
		PolicyCheck: encoded.Annotations[policyCheckKey],
		Cluster:     encoded.Annotations[clusterKey],
		Passed:      encoded.Summary.Pass,
	}
	counts := encoded.Annotations[OmittedKey]
	if counts != "" && json.Unmarshal([]byte(counts), &found.Omitted) != nil {
		found.Omitted, found.Problem = nil, "the annotation "+OmittedKey+" of its Report is damaged"
	}
	for _, result := range encoded.Results {
		switch {
		case result.Policy == source && result.Properties[checkProperty] == "" && result.Rule == problemRule:
			found.Problem = result.Description
		case result.Result == "fail", result.Result == "error", result.Result == "skip":
			found.Entries = append(found.Entries, decodeResult(result))
		}
	}
	return found
}

func decodeResult(result openreports.ReportResult) report.Entry {
	properties := result.Properties
	entry := report.Entry{
		Finding: policy.Finding{
			Check: properties[checkProperty], Rule: result.Rule, Subject: properties[idProperty],
			Field: properties[fieldProperty], Message: result.Description, Result: policy.Fail,
		},
		File: properties[fileProperty], NoOrigin: properties[noOriginProperty],
	}
	switch result.Result {
	case "error":
		entry.Result = policy.Unknown
	case "skip":
		expires, _ := time.Parse(time.RFC3339, properties[expiresProperty])
		entry.Exception = &policy.Exception{Reason: properties[exceptionProperty], Expires: expires}
	}
	if len(result.Subjects) > 0 {
		subject := result.Subjects[0]
		kind := subject.GroupVersionKind()
		entry.Object = manifest.ID{
			Group: kind.Group, Version: kind.Version, Kind: subject.Kind,
			Namespace: subject.Namespace, Name: subject.Name,
		}
	}
	if commit := properties[commitProperty]; commit != "" {
		since, _ := time.Parse(time.RFC3339, properties[sinceProperty])
		entry.Origin = &report.Origin{
			Commit: commit, Author: properties[authorProperty], Email: properties[emailProperty], Time: since,
			Changed: parseIdentity(properties[changedProperty]),
		}
	}
	return entry
}

// parseIdentity is the inverse of identityOf.
func parseIdentity(text string) manifest.ID {
	kindText, rest, _ := strings.Cut(text, "/")
	namespace, name, _ := strings.Cut(rest, "/")
	kind := schema.ParseGroupKind(kindText)
	return manifest.ID{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}
