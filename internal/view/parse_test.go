package view

import (
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/web/link"
)

func noonInBerlin() time.Time {
	return time.Date(2026, time.January, 31, 12, 0, 0, 0, time.FixedZone("CET", 3600))
}

func valuesOf(g Gomega, query string) url.Values {
	values, err := url.ParseQuery(query)
	g.Expect(err).NotTo(HaveOccurred())
	return values
}

func TestATimelinesParameters(t *testing.T) {
	g := NewWithT(t)
	query, err := ParseTimelineQuery(valuesOf(g, "cluster=east,+west&cluster=east&namespace=shop&kind=deploy&kind=cm"+
		"&name=api%0D%0A&author=%EF%BB%BFBob&q=image+1.1&people=On&commit=ABCD&limit=7&cursor=c&since=&utm_source=chat"+
		"&label=env%3Dprod&label=zone+in+(a,b)"), noonInBerlin())
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(query.Label.String()).To(Equal("env=prod,zone in (a,b)"))
	query.Label = nil
	g.Expect(query).To(Equal(TimelineQuery{Limit: 7, Cursor: "c", Filter: Filter{
		Clusters: []string{"east", "west"}, Namespaces: []string{"shop"}, Kinds: []string{"deploy", "cm"},
		Name: "api", Author: "Bob", Text: "image 1.1", PeopleOnly: true, Commit: "abcd",
	}}))
}

func TestTimesAreThoseOfLog(t *testing.T) {
	for text, want := range map[string]string{
		"2h":                          "2026-01-31T09:00:00Z",
		"1W2D":                        "2026-01-22T11:00:00Z",
		"2026-01-30":                  "2026-01-29T23:00:00Z",
		"2026-01-30+14:00":            "2026-01-30T13:00:00Z",
		"2026-01-30T14:00:00.000Z":    "2026-01-30T14:00:00Z",
		"2026-01-30T14:00:00%2B02:00": "2026-01-30T12:00:00Z",
		"2026-01-30+14:00:00+-0200":   "2026-01-30T16:00:00Z",
		// In these the offset's + is not escaped, and so is read as a space.
		"2026-01-30T14:00:00+02:00":   "2026-01-30T12:00:00Z",
		"2026-01-30+14:00:00%20+0200": "2026-01-30T12:00:00Z",
	} {
		g := NewWithT(t)
		query, err := ParseTimelineQuery(valuesOf(g, "since="+text), noonInBerlin())
		g.Expect(err).NotTo(HaveOccurred(), text)
		g.Expect(query.Since.UTC().Format(time.RFC3339)).To(Equal(want), text)
	}
}

func errorOf[Q any](parse func(url.Values, time.Time) (Q, error)) func(url.Values) error {
	return func(values url.Values) error {
		_, err := parse(values, noonInBerlin())
		return err
	}
}

func TestAnErrorNamesItsParameter(t *testing.T) {
	timeline, object := errorOf(ParseTimelineQuery), errorOf(ParseObjectQuery)
	for _, test := range []struct {
		parse       func(url.Values) error
		query, want string
	}{
		{timeline, "limit=0", `limit: "0" is not a number from 1 to 1000`},
		{timeline, "limit=1001", "limit: "},
		{timeline, "limit=ten", "limit: "},
		{timeline, "since=yesterday", `since: "yesterday" is no time`},
		{timeline, "until=2026-02-30", "until: "},
		{timeline, "since=1h&until=2h", "since: 2026-01-31T11:00:00+01:00 is later than until"},
		{timeline, "name=a&name=b", "name: it is given 2 times"},
		{timeline, "name=%FF", "name: it is not UTF-8"},
		{timeline, "name=a%00", "name: it is not UTF-8"},
		{timeline, "name=" + strings.Repeat("a", MaxValueLength+1), "name: it is longer than 4096 bytes"},
		{timeline, strings.Repeat("kind=a&", MaxValues+1), "kind: it has more than 200 values"},
		{timeline, "q=" + strings.Repeat("a", MaxTextLength+1), "q: it is longer than 256 bytes"},
		{timeline, "q=" + strings.Repeat("a+", MaxWords+1), "q: it has more than 16 words"},
		{timeline, "label=a%3D%3D%3Db", "label: "},
		{timeline, "people=maybe", "people: "},
		{timeline, "commit=HEAD", "commit: "},
		{timeline, "commit=%25d", `commit: "%d" is not`},
		{errorOf(ParseArrivalsQuery), "since=x", "since: "},
		{errorOf(ParseHistogramQuery), "buckets=501", "buckets: "},
		{errorOf(ParseSuggestionsQuery), "", "field: it is required"},
		{errorOf(ParseSuggestionsQuery), "field=color", `field: "color" is not one of cluster, `},
		{errorOf(ParseChangeQuery), "kind=cm&name=a", "commit: it is required"},
		{object, "name=a", "kind: it is required"},
		{object, "kind=cm", "name: it is required"},
		{object, "kind=cm&name=a&from=abc", "from: "},
	} {
		g := NewWithT(t)
		err := test.parse(valuesOf(g, test.query))
		g.Expect(err).To(MatchError(ErrInvalid), "%.60s", test.query)
		g.Expect(err.Error()).To(HavePrefix(test.want))
	}
}

func TestALinkIsParsedAsItWasMade(t *testing.T) {
	g := NewWithT(t)
	ref := link.Ref{Cluster: "a,b", Target: "c/d", Group: "e", Kind: "F", Namespace: "g", Name: "h, &i", File: "j k"}
	_, query, _ := strings.Cut(link.Versions(ref, "abcd", "ef01"), "?")
	g.Expect(ParseObjectQuery(valuesOf(g, query), noonInBerlin())).To(
		Equal(ObjectQuery{Object: ref, From: "abcd", To: "ef01"}))
}
