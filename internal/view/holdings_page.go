package view

import (
	"encoding/base64"
	"slices"
	"strings"
)

// orderMark starts the text of a cursor, so that a text from elsewhere is refused.
const orderMark = "after\x00"

// pageAfter returns the items that follow a cursor, and the next cursor. The items must be sorted by their order. A
// cursor has the order of the last item and not its position, so a change between two pages skips no other item.
func pageAfter[T any](items []T, order func(T) []string, cursor string, limit int) (page []T, next string, _ error) {
	if cursor != "" {
		decoded, err := base64.RawURLEncoding.DecodeString(cursor)
		text, marked := strings.CutPrefix(string(decoded), orderMark)
		if err != nil || !marked {
			return nil, "", invalidf("cursor: it is not from an earlier answer")
		}
		start, found := slices.BinarySearchFunc(items, strings.Split(text, "\x00"), func(item T, last []string) int {
			return slices.Compare(order(item), last)
		})
		if found {
			start++
		}
		items = items[start:]
	}
	if limit == AllRows || len(items) <= limit {
		return items, "", nil
	}
	last := orderMark + strings.Join(order(items[limit-1]), "\x00")
	return items[:limit], base64.RawURLEncoding.EncodeToString([]byte(last)), nil
}
