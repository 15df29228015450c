package view

import (
	"cmp"
	"strings"
)

// compareNames orders names as people count, so that prod-2 comes before prod-10.
func compareNames(a, b string) int {
	for restA, restB := a, b; restA != "" && restB != ""; {
		partA, partB := firstPart(restA), firstPart(restB)
		restA, restB = restA[len(partA):], restB[len(partB):]
		order := 0
		if isDigit(partA[0]) && isDigit(partB[0]) {
			order = cmp.Compare(len(partA), len(partB))
		}
		if order = cmp.Or(order, strings.Compare(partA, partB)); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

// firstPart returns the number that a text starts with, or else its first byte.
func firstPart(text string) string {
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	return text[:max(digits, 1)]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
