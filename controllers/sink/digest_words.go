package sink

import (
	"cmp"
	"fmt"
	"strings"
)

const (
	// maxLinkBytes leaves room for the text within a message's size.
	maxLinkBytes = 1200
	// maxParagraphChanges is how many changes stand under one heading.
	maxParagraphChanges = 10
	maxToolsShown       = 3
	shortCommitDigits   = 7
)

// paragraph is a part of a message for people. Its lines are plain text, and may come from a cluster.
type paragraph struct {
	lines []string
	links []hyperlink
}

// hyperlink has a label of the hub's own, and an address that no markup ends early.
type hyperlink struct{ label, address string }

// paragraphs returns the title, each notice, the changes of each commit, and what is left out.
func (d Digest) paragraphs() []paragraph {
	all := []paragraph{{lines: []string{d.title()}}}
	for _, notice := range d.Notices {
		all = append(all, paragraph{lines: []string{notice}})
	}
	for rest := d.Changes; len(rest) > 0; {
		count := 1
		for count < min(len(rest), maxParagraphChanges) &&
			rest[count].Commit == rest[0].Commit && rest[count].Target == rest[0].Target {
			count++
		}
		all = append(all, commitParagraph(rest[:count]))
		rest = rest[count:]
	}
	if omitted := d.omitted(); omitted.Total() > 0 {
		line := fmt.Sprintf("and %d more, left out for length: %s", omitted.Total(), omitted.describe())
		all = append(all, paragraph{lines: []string{line}, links: usable(hyperlink{"Show the timeline", d.URL})})
	}
	return all
}

func (d Digest) title() string {
	what := fmt.Sprintf("%d changes", d.Counts.Total())
	switch d.Counts.Total() {
	case 0:
		what = "changes may be missing"
	case 1:
		what = "1 change"
	}
	return fmt.Sprintf("ChangeAlert %s/%s: %s", d.Namespace, d.Name, what)
}

// headline is all that a notification shows.
func (d Digest) headline() string {
	if d.Counts.Total() == 1 && len(d.Changes) == 1 {
		return d.Changes[0].whoAndWhere() + ": " + d.Changes[0].what()
	}
	return d.title()
}

// commitParagraph takes changes of one commit and one target.
func commitParagraph(changes []Change) paragraph {
	first := changes[0]
	lines := []string{first.whoAndWhere() + ", at " + first.Time.UTC().Format("2 Jan 15:04 MST") + ":"}
	for _, change := range changes {
		lines = append(lines, "• "+change.what())
	}
	page := hyperlink{"Show the change", first.URL}
	if len(changes) > 1 {
		page = hyperlink{"Show the changes", first.CommitPageURL}
	}
	commit := hyperlink{"Commit " + first.Commit[:min(len(first.Commit), shortCommitDigits)], first.CommitURL}
	return paragraph{lines: lines, links: usable(page, commit)}
}

// what returns words such as "Deployment shop/api: image 1.0 → 1.1".
func (c Change) what() string {
	if c.Namespace == "" {
		return c.Kind + " " + c.Summary
	}
	return c.Kind + " " + c.Namespace + "/" + c.Summary
}

// whoAndWhere returns words such as "alice on east with kubectl-edit".
func (c Change) whoAndWhere() string {
	words := cmp.Or(c.Author, "An unknown author")
	switch {
	case c.Snapshot:
		words = "Found by a snapshot"
	case c.Impersonator != "":
		words = c.Impersonator + " as " + words
	}
	switch {
	case c.InGit && c.Cluster == "":
		words += " in Git"
	case c.InGit:
		words += " in Git, in the folder of " + c.Cluster
	default:
		words += " on " + c.Cluster
	}
	if len(c.Tools) > 0 {
		words += " with " + strings.Join(c.Tools[:min(len(c.Tools), maxToolsShown)], ", ")
	}
	if len(c.Tools) > maxToolsShown {
		words += fmt.Sprintf(" and %d more", len(c.Tools)-maxToolsShown)
	}
	return words
}

// describe returns words such as "2 created, 1 deleted".
func (c Counts) describe() string {
	var parts []string
	add := func(number int, action string) {
		if number > 0 {
			parts = append(parts, fmt.Sprint(number, " ", action))
		}
	}
	add(c.Created, Created)
	add(c.Changed, Changed)
	add(c.Deleted, Deleted)
	return strings.Join(parts, ", ")
}

// breakMarkup puts a zero-width space into what a chat may act on, where there is no way to escape it: a mention or a
// tag, a link, an address, and a function of Teams such as {{DATE(…)}}.
func breakMarkup(text string) string {
	const space = "\u200b"
	return strings.NewReplacer("{", "{"+space, "](", "]"+space+"(", "://", ":"+space+"//", "<", "<"+space).
		Replace(text)
}

// usable drops the links that have no web address or one that is too long, and makes the others safe in markup.
func usable(links ...hyperlink) (kept []hyperlink) {
	encoder := strings.NewReplacer("<", "%3C", ">", "%3E", "|", "%7C", "(", "%28", ")", "%29", " ", "%20")
	for _, link := range links {
		link.address = encoder.Replace(link.address)
		isWeb := strings.HasPrefix(link.address, "https://") || strings.HasPrefix(link.address, "http://")
		if isWeb && len(link.address) <= maxLinkBytes {
			kept = append(kept, link)
		}
	}
	return kept
}
