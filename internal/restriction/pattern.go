package restriction

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	namespacePlaceholder = "{namespace}"
	// anyNamespace serves to check a pattern for all namespaces, since a namespace's name is plain text in one.
	anyNamespace = "namespace"
	// anySegments, as a whole segment of a pattern, matches any number of segments, or none.
	anySegments = "**"
)

// MatchAny reports whether a name with slashes matches one of the patterns, in which {namespace} stands for
// namespace. Each segment is a pattern of path.Match, or **. The empty name has no segments. A malformed pattern is
// an error even if another matches, so that a mistake does not depend on the order of the list.
func MatchAny(patterns []string, namespace, name string) (bool, error) {
	matched := false
	for _, pattern := range patterns {
		if err := CheckPattern(pattern); err != nil {
			return false, err
		}
		expanded := strings.ReplaceAll(pattern, namespacePlaceholder, namespace)
		matched = matched || matchSegments(segments(expanded), segments(name))
	}
	return matched, nil
}

// CheckPattern returns an error that quotes a pattern if it is malformed.
func CheckPattern(pattern string) error {
	expanded := strings.ReplaceAll(pattern, namespacePlaceholder, anyNamespace)
	if strings.ContainsAny(expanded, "{}") {
		return fmt.Errorf("the pattern %q has braces, and %s is the only placeholder", pattern, namespacePlaceholder)
	}
	for _, segment := range segments(expanded) {
		if segment != anySegments && strings.Contains(segment, anySegments) {
			return fmt.Errorf("the pattern %q has ** inside a segment; put it between slashes", pattern)
		}
		if _, err := path.Match(segment, ""); err != nil {
			return fmt.Errorf("the pattern %q is not a valid glob pattern", pattern)
		}
	}
	return nil
}

// segments splits at slashes, and drops empty segments.
func segments(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
}

// matchSegments takes time in proportion to the product of the lengths, however many ** the pattern has.
func matchSegments(pattern, name []string) bool {
	// matches[n] is true if the pattern so far matches the first n segments of the name.
	matches := make([]bool, len(name)+1)
	matches[0] = true
	for _, part := range pattern {
		next := make([]bool, len(matches))
		if part == anySegments {
			for n := slices.Index(matches, true); n >= 0 && n < len(next); n++ {
				next[n] = true
			}
		} else {
			for n, segment := range name {
				if matches[n] {
					next[n+1], _ = path.Match(part, segment)
				}
			}
		}
		matches = next
	}
	return matches[len(name)]
}
