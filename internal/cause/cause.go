// Package cause tells a failure with a new cause from one that merely repeats.
package cause

import "regexp"

// incidental matches what differs between two tries that fail for the same reason: IPv4 and IPv6 addresses with
// their ports, times, the numbers of HTTP/2 streams, long hexadecimal ids such as a commit's or a request's, and the
// query of a URL, in which each watch has its own timeout.
var incidental = regexp.MustCompile(`\d+\.\d+\.\d+\.\d+(:\d+)?|\[[0-9a-f:]+(%\w+)?\]:\d+` +
	`|\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)|(?i:stream ?ID[ =]\d+)|[0-9a-f-]{16,}|\?\w+=[^\s"]*`)

// Same reports whether two errors, either of which may be nil, say the same apart from incidental details.
// A status that keeps the first of such errors is not rewritten at each retry, and still follows a new cause.
func Same(a, b error) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return incidental.ReplaceAllString(a.Error(), "") == incidental.ReplaceAllString(b.Error(), "")
}
