// Package phrase shortens texts and lists of names for messages.
package phrase

import (
	"fmt"
	"strings"
)

// Abridge joins the first few items with commas and counts the rest, as in "a, b (and 3 more)".
func Abridge(items []string, shown int) string {
	return strings.Join(items[:min(len(items), shown)], ", ") + AndMore(len(items)-shown)
}

// AndMore returns " (and 3 more)" for 3, and nothing for a count that is not positive.
func AndMore(count int) string {
	if count <= 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", count)
}
