package sink

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Hosts are the hosts that sinks may reach. The zero value admits none.
type Hosts struct{ patterns []hostPattern }

// hostPattern admits any port if it states none, and likewise any type of sink.
type hostPattern struct{ sinkType, host, port string }

// hostSyntax captures a type of sink, a name or an IPv6 address, and a port.
var hostSyntax = regexp.MustCompile(`^` + typeSyntax + `(?:` + nameSyntax + `|` + ipv6Syntax + `)` + portSyntax + `$`)

const (
	typeSyntax = `(?:(` + slack + `|` + teams + `|` + Alertmanager + `|` + Webhook + `)=)?`
	nameSyntax = `(\*|(?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*)`
	ipv6Syntax = `\[([0-9a-f:.]+)\]`
	portSyntax = `(?::([0-9]{1,5}))?`
)

// ParseHosts reads names, addresses, *.domain and *, each with an optional port. An entry such as teams=HOST is only
// for sinks of that type. It skips empty entries.
func ParseHosts(list []string) (Hosts, error) {
	var hosts Hosts
	for _, text := range list {
		text = strings.ToLower(strings.TrimSpace(text))
		if text == "" {
			continue
		}
		match := hostSyntax.FindStringSubmatch(text)
		if match == nil {
			return Hosts{}, fmt.Errorf("write %q as host, host:port, *.domain or *, "+
				"after slack=, teams=, alertmanager= or webhook= if it is for one type of sink", text)
		}
		sinkType, name, ipv6, port := match[1], match[2], match[3], match[4]
		hosts.patterns = append(hosts.patterns, hostPattern{sinkType: sinkType, host: name + ipv6, port: port})
	}
	return hosts, nil
}

func (h Hosts) admit(sinkType string, address *url.URL) bool {
	host, port := strings.ToLower(address.Hostname()), portOf(address)
	return slices.ContainsFunc(h.patterns, func(pattern hostPattern) bool {
		return pattern.matchesHost(host) && (pattern.port == "" || pattern.port == port) &&
			(pattern.sinkType == "" || pattern.sinkType == sinkType)
	})
}

func (p hostPattern) matchesHost(host string) bool {
	suffix, isWildcard := strings.CutPrefix(p.host, "*")
	switch {
	case !isWildcard:
		return host == p.host
	case suffix == "":
		return true
	}
	// An IPv6 address may end in a zone, which could pass for a domain.
	return strings.HasSuffix(host, suffix) && !strings.Contains(host, ":")
}

func portOf(address *url.URL) string {
	switch {
	case address.Port() != "":
		return address.Port()
	case address.Scheme == "https":
		return "443"
	}
	return "80"
}
