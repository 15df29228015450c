package sink

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Hosts are those that sinks may reach. The zero value admits none.
type Hosts struct{ patterns []hostPattern }

// hostPattern admits any port if it states none.
type hostPattern struct{ host, port string }

var hostSyntax = regexp.MustCompile(`^(?:(\*|(?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*)|\[([0-9a-f:.]+)\])(?::([0-9]{1,5}))?$`)

// ParseHosts reads names, addresses, *.domain and *, each with an optional port.
func ParseHosts(list []string) (hosts Hosts, _ error) {
	for _, text := range list {
		text = strings.ToLower(strings.TrimSpace(text))
		if m := hostSyntax.FindStringSubmatch(text); m != nil {
			hosts.patterns = append(hosts.patterns, hostPattern{m[1] + m[2], m[3]})
		} else if text != "" {
			return Hosts{}, fmt.Errorf("write %q as host, host:port, *.domain or *", text)
		}
	}
	return hosts, nil
}

func (h Hosts) admit(u *url.URL) bool {
	host, port := strings.ToLower(u.Hostname()), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return slices.ContainsFunc(h.patterns, func(p hostPattern) bool {
		// An IPv6 address may end in a zone, which could pass for a domain.
		suffix, wild := strings.CutPrefix(p.host, "*")
		wild = wild && strings.HasSuffix(host, suffix) && (suffix == "" || !strings.Contains(host, ":"))
		return (wild || host == p.host) && (p.port == "" || p.port == port)
	})
}
