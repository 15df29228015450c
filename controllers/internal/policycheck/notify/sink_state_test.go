package notify

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/controllers/sink"
)

func TestWhenAMessageIsDue(t *testing.T) {
	start := time.Unix(1_000_000, 0)
	for name, c := range map[string]struct {
		// news has the seconds at which entries became due.
		news                  []int
		isStarting, hasAlerts bool
		retry, want           time.Duration
	}{
		"no news":                        {},
		"one change":                     {news: []int{0}, want: 2 * time.Second},
		"a burst":                        {news: []int{0, 1, 2}, want: 4 * time.Second},
		"a burst that goes on":           {news: []int{0, 5, 9}, want: 10 * time.Second},
		"a first run":                    {news: []int{0}, isStarting: true, want: maxStartWait},
		"a sink that failed":             {news: []int{0}, retry: time.Hour, want: time.Hour},
		"alerts that are firing":         {hasAlerts: true, want: sink.AlertRefresh},
		"a failure with nothing to send": {retry: time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			g, s := NewWithT(t), &sinkState{lastTaken: start}
			s.status.RetryTime = metav1.NewTime(start.Add(c.retry))
			for i, second := range c.news {
				s.noteNews(true, i+1, start.Add(time.Duration(second)*time.Second))
			}
			due, needed := s.dueTime(c.isStarting, c.hasAlerts)
			g.Expect(needed).To(Equal(c.want != 0))
			if needed {
				g.Expect(due).To(Equal(start.Add(c.want)))
			}
		})
	}
}
