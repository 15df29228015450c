package sink

import (
	"net/url"
	"strings"
	"testing"
)

// Only a pattern that names a host, or a domain above it, admits that host.
func FuzzHosts(f *testing.F) {
	seeds := []string{"*.example.com:443", "[::1]:80", " Hooks.Test ", "*test", "*", "", "slack=*", "teams=*"}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		hosts, err := ParseHosts([]string{pattern})
		host := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(pattern)), ":443")
		host = strings.TrimPrefix(host, "slack=")
		want := host == "*" || host == "*.test" || host == "hooks.test"
		got := err == nil && hosts.admit(slack, &url.URL{Scheme: "https", Host: "hooks.test"})
		if got != want {
			t.Fatalf("%q admits hooks.test: %v", pattern, got)
		}
	})
}
