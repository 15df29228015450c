package standby

import "time"

// seriesGap is the time without a prune that ends a series.
const seriesGap = time.Hour

// series is the prunes that have followed each other closely. They count together, because a mass delete may arrive as
// many small commits. It is a stored format.
type series struct {
	// Total is the most objects that the folder had before one of the prunes.
	Total  int `json:"total"`
	Pruned int `json:"pruned"`
	// Last is when the last prune was, in Unix seconds.
	Last int64 `json:"last"`
}

func (s series) isOver(now time.Time) bool { return now.Sub(time.Unix(s.Last, 0)) >= seriesGap }

// countPrune returns the inventory after some of its removed objects were deleted. An approval ends the series.
func (i Inventory) countPrune(pruned int, verdict pruneVerdict, now time.Time) Inventory {
	switch {
	case pruned == 0:
	case verdict.isApproved:
		i.series = series{}
	default:
		total := max(i.series.Total, i.removal.Total)
		i.series = series{Total: total, Pruned: i.series.Pruned + pruned, Last: now.Unix()}
	}
	return i
}
