package rewrite

import (
	"fmt"
	"net/netip"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

func normalizeHost(name string) (string, error) {
	name = strings.TrimSuffix(name, ".")
	if domain, isWildcard := strings.CutPrefix(name, "*."); isWildcard {
		return "", fmt.Errorf("write %s, which also stands for its subdomains and wildcards", domain)
	}
	if _, err := netip.ParseAddr(name); err == nil || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return "", fmt.Errorf("%q is no host name; write one such as example.com, with no scheme, port or path", name)
	}
	return name, nil
}

// renameHost replaces whole labels at the end of a host name.
func (m *mapper) renameHost(name string) string {
	relative := strings.TrimSuffix(name, ".")
	e := m.match(host, func(from string) bool {
		start := len(relative) - len(from)
		return start >= 0 && strings.EqualFold(relative[start:], from) && (start == 0 || relative[start-1] == '.')
	})
	if e == nil || e.from == e.to {
		return name
	}
	return relative[:len(relative)-len(e.from)] + e.to + name[len(relative):]
}
