package sink

import (
	"fmt"
	"strings"
)

// slackLine is well within a section's 3,000 characters, so that a whole sample stays readable.
const slackLine = 1000

type slackMessage struct {
	// Text is for notifications.
	Text     string       `json:"text"`
	Markdown bool         `json:"mrkdwn"`
	Blocks   []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji bool   `json:"emoji"`
}

// slackMessageOf uses plain_text alone, in which a name cannot become a mention, a link or a style.
func slackMessageOf(m Message) slackMessage {
	state := "found drift"
	if m.InSync {
		state = "is in sync again"
	}
	title := fmt.Sprintf("DriftCheck %s/%s %s", m.Namespace, m.Name, state)
	message := slackMessage{Text: slackEscape(title)}
	for _, line := range append([]string{title + ": " + m.Summary}, m.lines()...) {
		message.Blocks = append(message.Blocks, slackBlock{"section", slackText{Type: "plain_text", Text: slackEscape(line)}})
	}
	return message
}

// slackEscape also shortens, and never within an escape.
func slackEscape(text string) string {
	escapes := map[rune]string{'&': "&amp;", '<': "&lt;", '>': "&gt;"}
	var b strings.Builder
	for _, r := range text {
		if b.Len() >= slackLine {
			return b.String() + "…"
		}
		if escape, ok := escapes[r]; ok {
			b.WriteString(escape)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
