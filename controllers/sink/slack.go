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

// slackBlock is a section with a text, or a context with elements.
type slackBlock struct {
	Type     string        `json:"type"`
	Text     slackText     `json:"text,omitzero"`
	Elements []slackMarkup `json:"elements,omitempty"`
}

// slackMarkup never has text from a cluster or a commit.
type slackMarkup struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Verbatim keeps Slack from looking for further links and mentions.
	Verbatim bool `json:"verbatim"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji bool   `json:"emoji"`
}

// newSlackMessage uses only plain_text, in which a name cannot become a mention, a link or a style.
func newSlackMessage(n notice) slackMessage {
	var blocks []slackBlock
	for _, line := range append([]string{n.title + ": " + n.summary}, n.lines...) {
		blocks = append(blocks, slackSection(line))
	}
	return slackMessage{Text: escapeForSlack(n.title), Blocks: blocks}
}

func newSlackDigest(digest Digest) slackMessage {
	return newSlackParagraphs(digest.headline(), digest.paragraphs())
}

// newSlackParagraphs uses plain_text too, for all but the hub's own links.
func newSlackParagraphs(headline string, paragraphs []paragraph) slackMessage {
	message := slackMessage{Text: escapeForSlack(headline)}
	for _, part := range paragraphs {
		message.Blocks = append(message.Blocks, slackSection(part.lines...))
		if len(part.links) > 0 {
			message.Blocks = append(message.Blocks, slackLinks(part.links))
		}
	}
	return message
}

// slackLinks makes no buttons. Slack reports a click on one to the app, and shows a warning if that has no server.
func slackLinks(links []hyperlink) slackBlock {
	block := slackBlock{Type: "context"}
	for _, link := range links {
		text := "<" + strings.ReplaceAll(link.address, "&", "&amp;") + "|" + link.label + ">"
		block.Elements = append(block.Elements, slackMarkup{Type: "mrkdwn", Text: text, Verbatim: true})
	}
	return block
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
