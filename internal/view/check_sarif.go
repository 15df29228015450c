package view

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/internal/policy/report"
)

// CheckSARIF is a log in the Static Analysis Results Interchange Format 2.1.0, which code hosts and editors show.
type CheckSARIF struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
}

type sarifInvocation struct {
	ExecutionSuccessful bool                `json:"executionSuccessful"`
	Notifications       []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifResult struct {
	RuleID              string             `json:"ruleId"`
	RuleIndex           int                `json:"ruleIndex"`
	Level               string             `json:"level"`
	Message             sarifText          `json:"message"`
	Locations           []sarifLocation    `json:"locations"`
	PartialFingerprints map[string]string  `json:"partialFingerprints"`
	Suppressions        []sarifSuppression `json:"suppressions,omitempty"`
	Properties          CheckFinding       `json:"properties"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

type sarifSuppression struct {
	Kind          string `json:"kind"`
	Justification string `json:"justification"`
}

// SARIF returns the findings as the log of one run of a version of Backflow.
func (c Check) SARIF(version string) CheckSARIF {
	run := sarifRun{Invocations: []sarifInvocation{{ExecutionSuccessful: true}}, Results: []sarifResult{}}
	driver := sarifDriver{Name: "backflow", Version: version, Rules: []sarifRule{}}
	ruleIndex := map[string]int{}
	for _, finding := range c.Findings {
		result := newSARIFResult(finding)
		if _, found := ruleIndex[result.RuleID]; !found {
			ruleIndex[result.RuleID] = len(driver.Rules)
			driver.Rules = append(driver.Rules, sarifRule{result.RuleID, newSARIFText(result.RuleID)})
		}
		result.RuleIndex = ruleIndex[result.RuleID]
		run.Results = append(run.Results, result)
	}
	for _, note := range c.Notes {
		invocation := &run.Invocations[0]
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"note", newSARIFText(note)})
	}
	run.Tool.Driver = driver
	return CheckSARIF{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

func newSARIFResult(f CheckFinding) sarifResult {
	var location sarifLocation
	// String keeps a colon in the first segment from being read as the end of a scheme.
	location.Physical.Artifact.URI = (&url.URL{Path: f.File}).String()
	location.Physical.Region.StartLine = max(1, f.Line)
	result := sarifResult{
		RuleID: f.RuleName(), Level: "error", Message: newSARIFText(sarifSentence(f)), Properties: f,
		Locations: []sarifLocation{location}, PartialFingerprints: map[string]string{"backflowFinding/v1": f.ID},
	}
	switch f.Result {
	case report.Unknown:
		result.Level = "warning"
	case report.Excepted:
		result.Level = "note"
		reason := fmt.Sprintf("%s (until %s)", f.Exception.Reason, f.Exception.Expires.Format(time.RFC3339))
		result.Suppressions = []sarifSuppression{{Kind: "external", Justification: reason}}
	}
	return result
}

// sarifSentence says all of a finding, because many viewers show only the message.
func sarifSentence(f CheckFinding) string {
	var parts []string
	if f.Result == report.Unknown {
		parts = append(parts, "Could not be checked")
	}
	if f.Cluster != "" {
		parts = append(parts, f.Cluster)
	}
	if f.Object != nil {
		parts = append(parts, f.Object.ID.String())
	}
	if f.Field != "" {
		parts = append(parts, f.Field)
	}
	sentence := strings.Join(append(parts, strings.TrimSuffix(f.Message, ".")), ": ") + "."
	if f.Origin != nil {
		sentence += fmt.Sprintf(" Since %.10s by %s.", f.Origin.Commit, f.Origin.Author)
	}
	return sentence
}

// newSARIFText keeps a name or a policy's message from being read as a placeholder or a link.
func newSARIFText(text string) sarifText {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "{", "{{"), "}", "}}")
	return sarifText{Text: strings.ReplaceAll(text, "](", "] (")}
}
