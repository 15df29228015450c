package branches

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestNextFetch(t *testing.T) {
	for name, test := range map[string]struct {
		last fetchResult
		want delays
	}{
		"idle":                    {fetchResult{}, delays{leastGap, idleInterval}},
		"after a slow fetch":      {fetchResult{took: time.Second}, delays{0, idleInterval}},
		"watched":                 {fetchResult{watched: true}, delays{leastGap, watchedInterval}},
		"one of many":             {fetchResult{watched: true, branches: 100}, delays{leastGap, 20 * time.Second}},
		"the first failure":       {fetchResult{failures: 1}, delays{time.Second, time.Second}},
		"the fourth failure":      {fetchResult{failures: 4, watched: true}, delays{time.Second, 8 * time.Second}},
		"a long outage":           {fetchResult{failures: 1000}, delays{time.Second, maxRetry}},
		"the host asks for pause": {fetchResult{failures: 1, hostsPause: time.Hour}, delays{time.Hour, time.Hour}},
		"that pause is over":      {fetchResult{hostsPause: -time.Hour}, delays{leastGap, idleInterval}},
	} {
		NewWithT(t).Expect(nextFetch(test.last)).To(Equal(test.want), name)
	}
}
