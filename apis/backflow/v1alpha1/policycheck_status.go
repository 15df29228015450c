package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// Conditions and reasons of a PolicyCheck. It also has TargetsReadableCondition and SinksReadyCondition.
const (
	ChecksPassedCondition   = "Passed"
	ReportsWrittenCondition = "ReportsWritten"

	NoFindingsReason       = "NoFindings"
	FindingsReason         = "Findings"
	NotCheckedReason       = "NotChecked"
	InvalidCheckReason     = "InvalidCheck"
	CheckStuckReason       = "CheckStuck"
	PolicyNotFoundReason   = "PolicyNotFound"
	ReportCRDMissingReason = "ReportCRDMissing"
	ReportFailedReason     = "ReportFailed"
)

// PolicyCheckStatus counts what the checks find. It does not grow with the number of targets or findings.
type PolicyCheckStatus struct {
	v1alpha3.Status `json:",inline"`

	// Targets counts the GitTargets that are `selected`, those of them that are `checked`, and those that are
	// `failing`, which means that they have a finding.
	// +optional
	Targets PolicyTargetCounts `json:"targets"`

	// Counts has the numbers of `objects` in the checked targets, of `findings`, of findings that are `excepted`, and
	// of results that are `unknown` because a check could not run.
	// +optional
	Counts PolicyCounts `json:"counts"`

	// Checks has the `findings`, `excepted` and `unknown` of each type of check.
	// +listType=map
	// +listMapKey=name
	// +optional
	Checks []CheckCounts `json:"checks,omitempty"`

	// Sample has up to ten findings, each with its cluster, object, field, rule, commit and author.
	// +kubebuilder:validation:MaxItems=10
	// +optional
	Sample []PolicyFinding `json:"sample,omitempty"`

	// ExpiredExceptions counts the exceptions that no longer apply.
	// +optional
	ExpiredExceptions int32 `json:"expiredExceptions,omitempty"`

	// NextExpiryTime is when the next exception ends.
	// +optional
	NextExpiryTime metav1.Time `json:"nextExpiryTime,omitzero"`

	// Sinks says how many `messages` each sink has taken and when the last (`sentTime`), and why it fails (`error`,
	// `retryTime`).
	// +listType=map
	// +listMapKey=name
	// +optional
	Sinks []ChangeSinkStatus `json:"sinks,omitempty"`
}

// PolicyTargetCounts counts the targets of a PolicyCheck.
type PolicyTargetCounts struct {
	Selected int32 `json:"selected"`
	// Checked counts the targets whose folder has been judged, and can still be read.
	Checked int32 `json:"checked"`
	// Failing counts the checked targets that have a finding.
	Failing int32 `json:"failing"`
}

// PolicyCounts sums up the results of all checked targets.
type PolicyCounts struct {
	Objects      int64 `json:"objects"`
	ResultCounts `json:",inline"`
}

// CheckCounts sums up the results of one type of check.
type CheckCounts struct {
	Name         string `json:"name"`
	ResultCounts `json:",inline"`
}

// ResultCounts counts results by their outcome.
type ResultCounts struct {
	// Findings counts those that no exception accepts.
	Findings int64 `json:"findings"`
	// Excepted counts the findings that an exception accepts.
	Excepted int64 `json:"excepted"`
	// Unknown counts the times that a check could not judge an object or a file.
	Unknown int64 `json:"unknown"`
}

// PolicyFinding is one place where an object breaks a rule. It holds no value of a sensitive object.
type PolicyFinding struct {
	Cluster string `json:"cluster"`
	Target  string `json:"target"`
	// +optional
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	// +optional
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Check     string `json:"check"`
	Rule      string `json:"rule"`
	// +optional
	Field string `json:"field,omitempty"`
	// +optional
	Message string `json:"message,omitempty"`
	// Commit brought the finding in. It is empty while that is not known.
	// +optional
	Commit string `json:"commit,omitempty"`
	// Author is that of the commit. It is empty if the commit names nobody.
	// +optional
	Author string `json:"author,omitempty"`
}
