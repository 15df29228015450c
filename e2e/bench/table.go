package main

import (
	"fmt"
	"html"
	"io"
	"strings"
	"text/tabwriter"
	"time"
)

// figure is a number with its unit. The zero figure is "none".
type figure struct {
	value float64
	// format has one verb, for the value.
	format string
}

func (f figure) String() string {
	if f.format == "" {
		return ""
	}
	return fmt.Sprintf(f.format, f.value)
}

func (f figure) times(factor float64) figure { return figure{f.value * factor, f.format} }

func seconds(d time.Duration) figure { return figure{d.Seconds(), "%.2f s"} }

func milliseconds(d time.Duration) figure { return figure{d.Seconds() * 1000, "%.0f ms"} }

func mebibytes(n float64) figure { return figure{n, "%.0f MiB"} }

func count[T int | int64](n T) figure { return figure{float64(n), "%.0f"} }

// row is one measurement. Its goal is to stay within limit, if it has one.
type row struct {
	work                      string
	measured, baseline, limit figure
	// against says what the baseline is.
	against string
}

type table struct{ rows []row }

func (t *table) add(r row) {
	fmt.Printf("  %s: %s\n", r.work, r.measured)
	t.rows = append(t.rows, r)
}

func (t *table) report(work string, measured, limit figure) {
	t.add(row{work: work, measured: measured, limit: limit})
}

func (t *table) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(w, "\nWORK\tMEASURED\tBASELINE\tAT MOST\t")
	for _, r := range t.rows {
		verdict := ""
		if r.limit != (figure{}) && r.measured.value > r.limit.value {
			verdict = "missed"
		}
		_, _ = fmt.Fprintf(w, "%s\t%s\t%s %s\t%s\t%s\n", r.work, r.measured, r.baseline, r.against, r.limit, verdict)
	}
	return w.Flush()
}

// plot draws each figure as a share of its limit, in SVG.
func (t *table) plot() string {
	const left, full, line = 440, 240, 22
	var bars strings.Builder
	y := 40
	for _, r := range t.rows {
		if r.limit == (figure{}) {
			continue
		}
		share, colour := r.measured.value/r.limit.value, "#2a7f62"
		if share > 1 {
			colour = "#c0392b"
		}
		width := int(min(max(share, 0), 1.3)*full) + 1
		fmt.Fprintf(&bars, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%d" height="14" fill="%s"/><text x="%d" y="%[2]d">%[9]s of %s</text>`+"\n",
			left-8, y+12, html.EscapeString(r.work), left, y, width, colour, left+max(width, full)+8, r.measured, r.limit)
		y += line
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="940" height="%d" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%%" height="100%%" fill="#fff"/><text x="%d" y="22" text-anchor="middle">the goal: shorter is better</text>
%s<path d="M%[2]d 30V%[4]d" stroke="#222" stroke-dasharray="4"/>
</svg>
`, y+10, left+full, &bars, y)
}
