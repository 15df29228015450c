package main

import (
	"fmt"
	"html"
	"strings"
)

// plotFrame is a format. It takes the height, the x of the goal's line, the bars, and the y of that line's end.
const plotFrame = `<svg xmlns="http://www.w3.org/2000/svg" width="940" height="%d" ` +
	`font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%%" height="100%%" fill="#fff"/>` +
	`<text x="%d" y="22" text-anchor="middle">the goal: shorter is better</text>
%s<path d="M%[2]d 30V%[4]d" stroke="#222" stroke-dasharray="4"/>
</svg>
`

// plot draws each figure as a share of its limit, in SVG.
func (t *table) plot() string {
	const (
		barsLeft   = 440
		limitWidth = 240
		rowHeight  = 22
		green, red = "#2a7f62", "#c0392b"
	)
	var bars strings.Builder
	y := 40
	for _, r := range t.rows {
		if !r.hasLimit() {
			continue
		}
		// A limit may be zero.
		var share float64
		if r.measured.value != 0 {
			share = r.measured.value / r.limit.value
		}
		colour := green
		if share > 1 {
			colour = red
		}
		width := int(min(max(share, 0), 1.3)*limitWidth) + 1
		textY := y + 12
		fmt.Fprintf(&bars, `<text x="%d" y="%d" text-anchor="end">%s</text>`,
			barsLeft-8, textY, html.EscapeString(r.work))
		fmt.Fprintf(&bars, `<rect x="%d" y="%d" width="%d" height="14" fill="%s"/>`, barsLeft, y, width, colour)
		fmt.Fprintf(&bars, `<text x="%d" y="%d">%s of %s</text>`+"\n",
			barsLeft+max(width, limitWidth)+8, textY, r.measured, r.limit)
		y += rowHeight
	}
	return fmt.Sprintf(plotFrame, y+10, barsLeft+limitWidth, &bars, y)
}
