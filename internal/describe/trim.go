package describe

import (
	"slices"
	"strings"
)

// trimCommon removes the fields that two YAML documents spell alike. Decoding is most of what a subject costs,
// and a change usually touches a few lines of many. Text that is not plain block YAML is left as it is.
func trimCommon(before, after string) (string, string) {
	beforeEntries, afterEntries := splitEntries(before), splitEntries(after)
	if beforeEntries == nil || afterEntries == nil || beforeEntries[0].isItem != afterEntries[0].isItem {
		return before, after
	}
	if beforeEntries[0].isItem {
		trimItems(beforeEntries, afterEntries)
	} else {
		trimFields(beforeEntries, afterEntries)
	}
	trimmedBefore, trimmedAfter := joinEntries(beforeEntries), joinEntries(afterEntries)
	// A map without any field would read as one that is absent.
	if trimmedBefore == "" || trimmedAfter == "" {
		return before, after
	}
	return trimmedBefore, trimmedAfter
}

// entry is the lines of one field of a map, or of one item of a list.
type entry struct {
	text, key string
	isItem    bool
}

func trimFields(before, after []entry) {
	positions := make(map[string]int, len(after))
	for i, e := range after {
		positions[e.key] = i
	}
	for i := range before {
		at, paired := positions[before[i].key]
		// These say what an object or an item is, and whether it is encrypted.
		if !paired || slices.Contains([]string{"kind", "name", "sops"}, before[i].key) {
			continue
		}
		old, next := &before[i].text, &after[at].text
		oldLine, oldValue, _ := strings.Cut(*old, "\n")
		nextLine, nextValue, _ := strings.Cut(*next, "\n")
		if *old == *next {
			*old, *next = "", ""
		} else if oldLine == nextLine && strings.TrimSpace(oldLine) == before[i].key+":" {
			oldValue, nextValue = trimCommon(oldValue, nextValue)
			*old, *next = oldLine+"\n"+oldValue, nextLine+"\n"+nextValue
		}
	}
}

// trimItems keeps every item, and trims the pairs that start with the same line.
func trimItems(before, after []entry) {
	if len(before) != len(after) {
		return
	}
	for i := range before {
		old, next := before[i].text, after[i].text
		start, _, _ := strings.Cut(old, "\n")
		// Items are paired by name later, so only those that are known to stay paired may lose fields.
		if !strings.HasPrefix(strings.TrimSpace(start), "- name: ") || !strings.HasPrefix(next, start+"\n") {
			continue
		}
		// Without its dash, an item is a map. Its name stays on the first line.
		old, next = trimCommon(strings.Replace(old, "-", " ", 1), strings.Replace(next, "-", " ", 1))
		before[i].text, after[i].text = start+old[len(start):], start+next[len(start):]
	}
}

// splitEntries returns nil unless the text is a block map with plain keys, or a block list.
func splitEntries(text string) (entries []entry) {
	indent := len(text) - len(strings.TrimLeft(text, " "))
	start, end := 0, 0
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		depth, isItem := len(line)-len(content), strings.HasPrefix(content, "- ")
		key, _, isField := strings.Cut(content, ":")
		switch {
		case len(entries) > 0 && (depth > indent || content == "\n" || depth == indent && isItem && !entries[0].isItem):
			// The line continues the entry. A field's list may be indented no further than the field.
		case depth == indent && isItem:
			entries, start = append(entries, entry{isItem: true}), end
		case depth == indent && isField && isPlainKey(key):
			entries, start = append(entries, entry{key: key}), end
		default:
			return nil
		}
		end += len(line)
		entries[len(entries)-1].text = text[start:end]
	}
	return entries
}

func isPlainKey(key string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./"
	return key != "" && strings.Trim(key, plain) == ""
}

func joinEntries(entries []entry) string {
	var text strings.Builder
	for _, e := range entries {
		text.WriteString(e.text)
	}
	return text.String()
}
