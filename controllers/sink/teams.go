package sink

import (
	"fmt"
	"strings"
)

// maxTeamsBytes leaves room for what a workflow adds, within the 28 KB that a message may have. A workflow answers
// before it posts, so the hub would not learn that a card was too large.
const maxTeamsBytes = 24_000

// teamsMessage is what a workflow with the trigger "When a Teams webhook request is received" takes.
type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string       `json:"contentType"`
	Content     adaptiveCard `json:"content"`
}

type adaptiveCard struct {
	Schema  string        `json:"$schema"`
	Type    string        `json:"type"`
	Version string        `json:"version"`
	Body    []cardElement `json:"body"`
	Teams   cardLayout    `json:"msteams"`
}

type cardLayout struct {
	Width string `json:"width"`
}

// cardElement is a RichTextBlock with inlines, or a TextBlock with a text. Only the latter is read as Markdown.
type cardElement struct {
	Type    string    `json:"type"`
	Inlines []textRun `json:"inlines,omitempty"`
	Text    string    `json:"text,omitempty"`
	Wrap    bool      `json:"wrap,omitempty"`
	Spacing string    `json:"spacing,omitempty"`
}

type textRun struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	Weight string `json:"weight,omitempty"`
}

// newTeamsMessage shows some of a notice's lines, and counts the others.
func newTeamsMessage(n notice, shown int) teamsMessage {
	details := append([]string{n.summary}, n.lines[:shown]...)
	for i := range details {
		details[i] = shorten(details[i])
	}
	if omitted := len(n.lines) - shown; omitted > 0 {
		details = append(details, fmt.Sprintf("and %d more in the %s's status", omitted, n.kind))
	}
	return newCard([]paragraph{{lines: []string{n.title}}, {lines: details}})
}

// newCard takes the first paragraph for the title.
func newCard(paragraphs []paragraph) teamsMessage {
	var body []cardElement
	for _, part := range paragraphs {
		for i, line := range part.lines {
			// A client may act on some markup even in a TextRun.
			run := textRun{Type: "TextRun", Text: breakMarkup(line)}
			if len(body) == 0 {
				run.Weight = "Bolder"
			}
			element := cardElement{Type: "RichTextBlock", Inlines: []textRun{run}}
			if i > 0 {
				element.Spacing = "None"
			}
			body = append(body, element)
		}
		if len(part.links) > 0 {
			body = append(body, teamsLinks(part.links))
		}
	}
	card := adaptiveCard{
		Schema:  "http://adaptivecards.io/schemas/adaptive-card.json",
		Type:    "AdaptiveCard",
		Version: "1.4",
		Body:    body,
		Teams:   cardLayout{Width: "Full"},
	}
	attachment := teamsAttachment{ContentType: "application/vnd.microsoft.card.adaptive", Content: card}
	return teamsMessage{Type: "message", Attachments: []teamsAttachment{attachment}}
}

func teamsLinks(links []hyperlink) cardElement {
	var texts []string
	for _, link := range links {
		texts = append(texts, fmt.Sprintf("[%s](%s)", link.label, link.address))
	}
	return cardElement{Type: "TextBlock", Text: strings.Join(texts, " · "), Wrap: true, Spacing: "None"}
}
