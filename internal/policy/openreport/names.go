package openreport

import (
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/names"
)

const (
	source = "backflow"
	// reportLabel is the value of manifest.CheckpointLabel. A hub that mirrored its Reports would check them in turn.
	reportLabel = "report"

	// Each of these is a label and an annotation. The label is shortened if the name is too long for one.
	policyCheckKey = "backflow.dev/policy-check"
	targetKey      = "backflow.dev/target"
	clusterKey     = "backflow.dev/cluster"
	// OmittedKey is an annotation with a JSON list of report.Count.
	OmittedKey = "backflow.dev/omitted"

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

// Labels select the Reports that hubs write.
func Labels() map[string]string { return map[string]string{manifest.CheckpointLabel: reportLabel} }
