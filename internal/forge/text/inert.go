// Package text writes the title, the body and the comments of a pull request.
//
// Names and values come from a cluster, and anyone who can write there chooses them. No host may take one for a
// mention, a link, a reference, markup or a command. Code spans alone do not ensure that: a title has none, and a
// squash copies the title and the body into a commit message, which is not Markdown. So a zero-width space goes into
// each sequence that some host acts on. The request's diff has the exact values.
package text

import (
	"regexp"
	"strings"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/phrase"
)

const zeroWidthSpace = "\u200b"

// active matches what a host acts on wherever it stands. A zero-width space goes behind the group that matched.
// A closing keyword does nothing without a reference, so it stays as it is.
var active = regexp.MustCompile(strings.Join([]string{
	// A mention, and a commit of another repository.
	`(?:^|[^A-Za-z0-9])(@)`, `(@)[0-9a-f]{7}`,
	// Issues, requests and work items. GitLab also has epics, snippets, milestones and labels.
	`([#!])[\pL\pN]`, `(&)[\pL\pN#]`, `(\$)\pN`, `([%~])[\pL\pN_"]`, `(\*)iteration:`,
	// GitHub's other spelling of an issue, and the keys of Jira.
	`(\b(?i:gh))-\d`, `([A-Z][A-Z0-9_]+)-\d`,
	// Links and HTML.
	`(:)//`, `((?i:www))\.`, `(\])[(\[]`, `(<)[A-Za-z/!?]`,
	// The ways to skip a pipeline, and GitLab's references such as [issue:1].
	`(\[)[^\[\]]*(?i:skip|no[ _-]?ci|:)`, `((?i:no_))(?i:ci)`, `((?i:skip))-(?i:checks)`,
	// A quick action, or a command to a bot.
	`(?m:^)([ \t]*/)\pL`,
}, "|"))

// defuse leaves the @ of an address, which is no link in a code span.
func defuse(text string) string {
	var result strings.Builder
	for {
		match := active.FindStringSubmatchIndex(text)
		if match == nil {
			return result.String() + text
		}
		end := 0
		for i := 3; i < len(match); i += 2 {
			end = max(end, match[i])
		}
		result.WriteString(text[:end])
		if !strings.HasPrefix(text[end:], zeroWidthSpace) {
			result.WriteString(zeroWidthSpace)
		}
		text = text[end:]
	}
}

// defusePlain is for text outside a code span.
func defusePlain(text string) string {
	text = strings.ReplaceAll(defuse(text), "@"+zeroWidthSpace, "@")
	return strings.ReplaceAll(text, "@", "@"+zeroWidthSpace)
}

// Code returns a code span of one line, with at most about limit bytes of a text.
func Code(text string, limit int) string {
	text = defuse(phrase.Shorten(escape.Line(text), limit))
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 || strings.TrimSpace(text) == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// signOff matches the line that a project may require of every commit. A cluster's text never starts a line.
var signOff = regexp.MustCompile(`^Signed-off-by: [\pL .'-]+ <[\w.+-]+@[\w.-]+>\n?$`)

// CommitMessage returns a message in which no host finds anything to act on.
func CommitMessage(message string) string {
	var result strings.Builder
	for line := range strings.Lines(message) {
		if !signOff.MatchString(line) {
			line = defusePlain(line)
		}
		result.WriteString(line)
	}
	return result.String()
}

// Identity returns a name or an address for a commit's author. A squash copies both into its message, as a co-author.
// A name that is an address stays as it is, so that the host still finds its account.
func Identity(text string) string {
	if address.MatchString(text) {
		return text
	}
	return defusePlain(text)
}

var address = regexp.MustCompile(`^[\w.'+-]+@[\w.-]+$`)
