package view

import (
	"net/url"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestTheSidesOfAComparison(t *testing.T) {
	now := time.Date(2026, time.January, 31, 12, 0, 0, 0, time.UTC)
	parse := func(query string) (CompareQuery, error) {
		values, err := url.ParseQuery(query)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return ParseCompareQuery(values, now)
	}
	east, west := Side{Cluster: "east"}, Side{Cluster: "west"}
	for query, want := range map[string][2]Side{
		"cluster=east&against=west&at=Now":   {east, west},
		"cluster=east&at=2H":                 {{Cluster: "east", Time: now.Add(-2 * time.Hour)}, east},
		"cluster=east&againstAt=ABCDEF1":     {east, {Cluster: "east", Commit: "abcdef1"}},
		"cluster=east&against=west&at=1000d": {{Cluster: "east", Time: now.AddDate(0, 0, -1000)}, west},
		"cluster=east&at=0001-01-01":         {{Cluster: "east", Time: time.Unix(0, 0).UTC()}, east},
	} {
		got, err := parse(query)
		NewWithT(t).Expect([2]Side{got.Here, got.There}, err).To(Equal(want), query)
	}
	for query, want := range map[string]string{
		"against=west":                         "cluster: it is required",
		"cluster=east":                         "against: both sides are the same",
		"cluster=east&against=EAST":            "against: both sides are the same",
		"cluster=east&at=1h&againstAt=60m":     "against: both sides are the same",
		"cluster=east&at=yesterday":            `at: "yesterday" is no time`,
		"cluster=east&at=1h&at=2h":             "at: it is given 2 times",
		"cluster=east&at=1h&state=same":        `state: "same" is not one of`,
		"cluster=east&against=west&limit=1000": `limit: "1000" is not a number from 1 to 200`,
	} {
		_, err := parse(query)
		NewWithT(t).Expect(err).To(And(MatchError(ErrInvalid), MatchError(HavePrefix(want))), query)
	}
}
