package view

import (
	"cmp"
	"slices"
	"strings"
)

// matrixPage is a page of the containers or of the releases.
type matrixPage struct {
	rows []*matrixRow
	// total counts the rows of all pages, and differing those among them that differ between clusters.
	total, differing int
	next             string
}

// cursorSeparator is between the cursor of the containers and that of the releases. No cursor has it.
const cursorSeparator = "."

// pagesOf returns a page of each list. One cursor goes through both, so the limit applies to each on its own.
func (q ImagesQuery) pagesOf(containerRows, releaseRows []*matrixRow) (containers, releases matrixPage, err error) {
	containerCursor, releaseCursor, _ := strings.Cut(q.Cursor, cursorSeparator)
	if q.Cursor == cursorSeparator {
		return containers, releases, invalidf("cursor: it is not from an earlier answer")
	}
	containers, containerErr := q.pageOf(containerRows, containerCursor)
	releases, releaseErr := q.pageOf(releaseRows, releaseCursor)
	return containers, releases, cmp.Or(containerErr, releaseErr)
}

func (q ImagesQuery) pageOf(rows []*matrixRow, cursor string) (page matrixPage, err error) {
	differing := slices.DeleteFunc(slices.Clone(rows), func(row *matrixRow) bool { return !row.differs() })
	if q.DifferingOnly {
		rows = differing
	}
	page.total, page.differing = len(rows), len(differing)
	if hasEnded := cursor == "" && q.Cursor != ""; !hasEnded {
		page.rows, page.next, err = pageAfter(rows, (*matrixRow).order, cursor, cmp.Or(q.Limit, DefaultImageRows))
	}
	return page, err
}

// nextCursor is empty if both lists have ended.
func nextCursor(containers, releases matrixPage) string {
	return strings.TrimSuffix(containers.next+cursorSeparator+releases.next, cursorSeparator)
}
