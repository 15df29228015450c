package view

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestBucketsAreRound(t *testing.T) {
	now := noonInBerlin()
	for period, want := range map[time.Duration]time.Duration{
		30 * time.Second:      time.Second,
		time.Hour:             2 * time.Minute,
		24 * time.Hour:        30 * time.Minute,
		40 * 24 * time.Hour:   24 * time.Hour,
		1000 * 24 * time.Hour: 17 * 24 * time.Hour,
	} {
		g := NewWithT(t)
		first := HistogramQuery{Filter: Filter{Since: now.Add(-period)}, Now: now}.newBuckets(nil)[0]
		g.Expect(first.End.Sub(first.Start)).To(Equal(want))
		if want >= 24*time.Hour {
			g.Expect(first.Start.In(now.Location()).Format(time.TimeOnly)).To(Equal("00:00:00"))
		}
	}
}

func TestEachChangeIsInItsBucket(t *testing.T) {
	g := NewWithT(t)
	random, now := rand.New(rand.NewPCG(1, 2)), noonInBerlin()
	for range 300 {
		seconds, spread := make([]int64, 1+random.IntN(20)), int64(1)<<random.IntN(30)
		for i := range seconds {
			seconds[i] = now.Unix() + spread/8 - random.Int64N(spread)
		}
		slices.Sort(seconds)
		slices.Reverse(seconds)
		query := HistogramQuery{Buckets: 1 + random.IntN(30), Now: now}

		buckets, total := query.newBuckets(seconds), 0
		g.Expect(len(buckets)).To(BeNumerically("<=", query.Buckets))
		for i, bucket := range buckets {
			outside := func(s int64) bool { return s < bucket.Start.Unix() || s >= bucket.End.Unix() }
			g.Expect(slices.DeleteFunc(slices.Clone(seconds), outside)).To(HaveLen(bucket.Count))
			g.Expect(i == 0 || buckets[i-1].End.Equal(bucket.Start)).To(BeTrue())
			total += bucket.Count
		}
		g.Expect(total).To(Equal(len(seconds)))
	}
}

func TestACommitWithAnAbsurdDateIsCounted(t *testing.T) {
	g := NewWithT(t)
	buckets := HistogramQuery{Now: noonInBerlin()}.newBuckets([]int64{math.MaxInt64, math.MinInt64})
	last := buckets[len(buckets)-1]
	g.Expect([]int{buckets[0].Count, last.Count}).To(Equal([]int{1, 1}))
	g.Expect(last.End.MarshalJSON()).Error().NotTo(HaveOccurred())
}
