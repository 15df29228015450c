package describe

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	maxValueColumns = 24
	// shortHash is how much of a digest or a commit hash is shown, as in git log --oneline.
	shortHash = 7
	// sensitiveNames are found in the names of fields, variables and flags that hold credentials.
	sensitiveNames = `(?i:pass|pwd|secret|token|key|credential|auth|private|dsn)`
)

var (
	credentialName = regexp.MustCompile(sensitiveNames)
	longHash       = regexp.MustCompile(`[0-9a-f]{32,}`)
)

// hasHarmlessValues reports whether a field's values may be shown. Any other text or number may be a credential.
func (d difference) hasHarmlessValues() bool {
	_, wasBool := d.before.(bool)
	_, isBool := d.after.(bool)
	if (wasBool || d.before == nil) && (isBool || d.after == nil) {
		return true
	}
	switch d.path[len(d.path)-1].key {
	case "replicas", "minReplicas", "maxReplicas", "minAvailable", "maxUnavailable", "maxSurge", "parallelism",
		"averageUtilization", "cpu", "memory", "storage", "port", "targetPort", "containerPort", "nodePort",
		"schedule", "interval", "type", "version", "tag", "imagePullPolicy", "serviceAccountName", "ingressClassName":
		return !d.mayBeCredential()
	}
	return false
}

// mayBeCredential reports whether any name on the way to the field suggests a credential.
func (d difference) mayBeCredential() bool {
	return slices.ContainsFunc(d.path, func(f field) bool { return credentialName.MatchString(f.key + " " + f.item) })
}

// values shows both values, or falls back on the outcome where one is no scalar.
func (d difference) values() string {
	before, after := scalarText(d.before), scalarText(d.after)
	switch {
	case d.before == nil && after != "":
		return "set to " + after
	case before == "" || after == "" || before == after:
		return d.outcome()
	}
	return before + " → " + after
}

func scalarText(value any) string {
	switch value.(type) {
	case string, bool, int64, float64:
		return shorten(fmt.Sprint(value), maxValueColumns)
	}
	return ""
}

func isNumber(value any) bool {
	_, ok := value.(int64)
	return ok
}

// imageChange shows the least of two images that tells them apart: tags, digests, names or registries.
func imageChange(before, after string) string {
	old, next := parseImage(before), parseImage(after)
	switch {
	case path.Base(old.repository) != path.Base(next.repository):
		before, after = path.Base(before), path.Base(after)
	case old.repository != next.repository:
		// Only the registry or the path differs, so the whole names are shown.
	case old.tag != next.tag:
		before, after = old.version(), next.version()
	default:
		before, after = old.tag+old.digest, next.tag+next.digest
	}
	before, after = shortImage(before), shortImage(after)
	if before == after {
		return "changed"
	}
	return before + " → " + after
}

// image is a container image's name. Its digest starts with "@".
type image struct{ repository, tag, digest string }

func parseImage(name string) (i image) {
	if at := strings.Index(name, "@"); at >= 0 {
		name, i.digest = name[:at], name[at:]
	}
	// A colon before the last slash belongs to the registry's port.
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		name, i.tag = name[:colon], name[colon+1:]
	} else if i.digest == "" {
		i.tag = "latest"
	}
	i.repository = name
	return i
}

func (i image) version() string {
	if i.tag == "" {
		return i.digest
	}
	return i.tag
}

func shortImage(name string) string {
	name = longHash.ReplaceAllStringFunc(name, func(hash string) string { return hash[:shortHash] })
	return shorten(strings.Replace(name, "@sha256:", "@", 1), maxValueColumns)
}
