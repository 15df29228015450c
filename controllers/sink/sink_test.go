package sink

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestHostsAdmitOnlyWhatIsListed(t *testing.T) {
	g := NewWithT(t)
	hosts, err := ParseHosts([]string{"Hooks.example.com:443", " *.example.org", "[::1]:9093", ""})
	g.Expect(err).NotTo(HaveOccurred())
	for address, want := range map[string]bool{
		"https://HOOKS.example.com/x":             true,
		"http://hooks.example.com/x":              false,
		"https://hooks.example.com.example.net/x": false,
		"https://hooks.example.com@example.net/x": false,
		"http://a.b.example.org:8080":             true,
		"http://example.org":                      false,
		"http://notexample.org":                   false,
		"http://[::1]:9093":                       true,
		"http://[::1]:9094":                       false,
		"http://[::1%25.example.org]":             false,
	} {
		u, err := url.Parse(address)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(hosts.admit(slack, u)).To(Equal(want), address)
		g.Expect(Hosts{}.admit(slack, u)).To(BeFalse(), address)
	}
	for _, malformed := range []string{"https://example.com", "*example.com", "example.com/path", "192.0.2.0/24"} {
		_, err := ParseHosts([]string{malformed})
		g.Expect(err).To(MatchError(ContainSubstring(malformed)))
	}
}

func TestAHostCanBeForOneTypeOfSink(t *testing.T) {
	g := NewWithT(t)
	hosts, err := ParseHosts([]string{"Teams=*.flows.example.com:443"})
	g.Expect(err).NotTo(HaveOccurred())
	config := Config{Type: teams, Address: "https://a1.b2.flows.example.com:443/workflows/1", HMACKey: "key"}
	g.Expect(New(config, hosts)).NotTo(BeNil())
	for _, config.Type = range []string{slack, Alertmanager, Webhook} {
		g.Expect(New(config, hosts)).Error().To(MatchError(ContainSubstring("--sink-allowed-hosts")), config.Type)
	}
	for _, malformed := range []string{"team=example.com", "teams=", "=example.com"} {
		g.Expect(ParseHosts([]string{malformed})).Error().To(MatchError(ContainSubstring(malformed)))
	}
}

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"30": 30 * time.Second, "": 0, "-5": 0, "soon": 0, "999999999": maxRetryAfter,
		time.Now().Add(time.Hour).UTC().Format(http.TimeFormat): time.Hour,
	} {
		NewWithT(t).Expect(parseRetryAfter(header)).To(BeNumerically("~", want, 5*time.Second), header)
	}
}
