package sink

import (
	"encoding/json"
	"sort"
)

// encodeMost returns the JSON of the payload that shows the most of some items within a size.
func encodeMost[Payload any](items, maxBytes int, build func(shown int) Payload) ([]byte, error) {
	shown := mostThatFit(items, func(shown int) bool {
		body, err := json.Marshal(build(shown))
		return err == nil && len(body) <= maxBytes
	})
	return json.Marshal(build(shown))
}

// mostThatFit returns the greatest number of items that fit, or zero.
func mostThatFit(items int, fits func(shown int) bool) int {
	// All may fit where one fewer does not, because that needs a line for the rest.
	if fits(items) {
		return items
	}
	return sort.Search(items, func(shown int) bool { return !fits(shown + 1) })
}
