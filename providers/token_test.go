package providers

import (
	"testing"
	"time"
)

func TestATokenIsRenewedWhileItStillOutlastsAnOutage(t *testing.T) {
	for _, lifetime := range []time.Duration{SurvivedOutage + 5*time.Minute, SurvivedOutage + time.Hour, 8 * 24 * time.Hour, 30 * 24 * time.Hour, wantedLifetime} {
		if left := lifetime - renewalAge(lifetime); left <= SurvivedOutage {
			t.Errorf("a token of %s has only %s left when it is renewed", lifetime, left)
		}
	}
}

func TestAShortTokenIsRenewedEarlyButNotInALoop(t *testing.T) {
	for lifetime, want := range map[time.Duration]time.Duration{
		-time.Hour:                   time.Minute,
		10 * time.Minute:             time.Minute,
		time.Hour:                    6 * time.Minute,
		SurvivedOutage + time.Second: time.Minute,
	} {
		if got := renewalAge(lifetime); got != want {
			t.Errorf("a token of %s is renewed after %s, want %s", lifetime, got, want)
		}
	}
}
