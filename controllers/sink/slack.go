package sink

import (
	"slices"
	"strings"
)

const (
	// Slack refuses a message with more blocks, or with a longer section.
	maxSlackBlocks  = 50
	maxSlackSection = 3000
	// maxSlackLine is well below that, so that a sample stays readable.
	maxSlackLine = 1000
	// maxSlackBytes is a few screens. Slack refuses very long blocks too, and does not state that limit.
	maxSlackBytes = 12_000
)

type slackMessage struct {
	// Text is for notifications.
	Text     string       `json:"text"`
	Markdown bool         `json:"mrkdwn"`
	Blocks   []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type      string      `json:"type"`
	Text      slackText   `json:"text"`
	Accessory slackButton `json:"accessory,omitzero"`
}

type slackButton struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
	URL  string    `json:"url"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji bool   `json:"emoji"`
}

// newSlackMessage uses only plain_text, in which a name cannot become a mention, a link or a style.
func newSlackMessage(message Message) slackMessage {
	title := message.title()
	var blocks []slackBlock
	for _, line := range append([]string{title + ": " + message.Summary}, message.describeSample()...) {
		blocks = append(blocks, slackSection(line))
	}
	return slackMessage{Text: escapeForSlack(title), Blocks: blocks}
}

// newSlackDigest uses only plain_text too. Its links are buttons, of which a section may have one.
func newSlackDigest(digest Digest) slackMessage {
	message := slackMessage{Text: escapeForSlack(digest.headline())}
	for _, part := range digest.paragraphs() {
		section := slackSection(part.lines...)
		for i, link := range part.links {
			if i > 0 {
				message.Blocks = append(message.Blocks, section)
				section, link.label = slackSection(link.label), "Open"
			}
			label := slackText{Type: "plain_text", Text: link.label}
			section.Accessory = slackButton{Type: "button", Text: label, URL: link.address}
		}
		message.Blocks = append(message.Blocks, section)
	}
	return message
}

func slackSection(lines ...string) slackBlock {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = escapeForSlack(line)
	}
	return slackBlock{Type: "section", Text: slackText{Type: "plain_text", Text: strings.Join(escaped, "\n")}}
}

// hasRoom reports whether the message keeps Slack's limits on blocks.
func (m slackMessage) hasRoom() bool {
	tooLong := func(block slackBlock) bool { return len(block.Text.Text) > maxSlackSection }
	return len(m.Blocks) <= maxSlackBlocks && !slices.ContainsFunc(m.Blocks, tooLong)
}

// escapeForSlack also cuts the text at maxSlackLine, but never within an escape.
func escapeForSlack(text string) string {
	var escaped strings.Builder
	for _, character := range text {
		if escaped.Len() >= maxSlackLine {
			return escaped.String() + "…"
		}
		switch character {
		case '&':
			escaped.WriteString("&amp;")
		case '<':
			escaped.WriteString("&lt;")
		case '>':
			escaped.WriteString("&gt;")
		default:
			escaped.WriteRune(character)
		}
	}
	return escaped.String()
}
