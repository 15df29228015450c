package pages

import (
	"time"

	"github.com/backflow-hub/backflow/internal/view"
)

const histogramPath = partPrefix + "histogram"

// The chart's measures. The style sheet stretches it to the page's width.
const (
	mostBars    = 120
	barWidth    = 8
	barGap      = 2
	chartHeight = 100
	// lowestBar keeps one change visible beside a snapshot of thousands.
	lowestBar = 5
)

// chart is a histogram as SVG draws it.
type chart struct {
	// Total is the number of changes, in words.
	Total                   string
	Bars                    []bar
	Start, End              time.Time
	Highest                 int
	Width, Height, BarWidth int
	// Pending is true if the script is to ask for the chart.
	Pending bool
}

type bar struct {
	view.Bucket
	X, Y, Height int
}

func histogramQuery(filter view.Filter, now time.Time) view.HistogramQuery {
	return view.HistogramQuery{Filter: filter, Buckets: mostBars, Now: now}
}

// histogram is the timeline's chart, without the rest.
func (s *Site) histogram(r request) (page, error) {
	now := time.Now().UTC()
	query, err := view.ParseTimelineQuery(r.values, now)
	if err != nil {
		return page{}, err
	}
	histogram, err := view.ReadHistogram(r.Context(), r.access, histogramQuery(query.Filter, now))
	return page{template: "histogram", data: newChart(histogram), part: true}, err
}

func newChart(histogram view.Histogram) chart {
	buckets := histogram.Buckets
	c := chart{
		Total: count(histogram.Total, "change"),
		Width: len(buckets) * (barWidth + barGap), Height: chartHeight, BarWidth: barWidth,
	}
	if histogram.Cut {
		c.Total = "The newest " + c.Total
	}
	if len(buckets) == 0 {
		return c
	}
	c.Start, c.End = buckets[0].Start, buckets[len(buckets)-1].End
	for _, bucket := range buckets {
		c.Highest = max(c.Highest, bucket.Count)
	}
	for i, bucket := range buckets {
		height := 0
		if bucket.Count > 0 {
			height = max(bucket.Count*chartHeight/c.Highest, lowestBar)
		}
		c.Bars = append(c.Bars, bar{
			Bucket: bucket, X: i*(barWidth+barGap) + barGap/2, Y: chartHeight - height, Height: height,
		})
	}
	return c
}
