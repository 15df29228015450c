package policy

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/backflow-hub/backflow/engine/manifest"
)

const ruleRemovedAPI = "removedAPI"

// releasePattern matches 1.38, v1.38.2 and what a managed cluster reports, such as v1.38.2-gke.100.
var releasePattern = regexp.MustCompile(`^[vV]?1\.(\d{1,3})(\.\d+([-+].*)?)?$`)

// upgrade reports objects that were last written in an API version which Kubernetes 1.minor does not serve.
type upgrade struct{ minor int }

func newUpgrade(to string) (Check, error) {
	match := releasePattern.FindStringSubmatch(strings.TrimSpace(to))
	if match == nil {
		return nil, fmt.Errorf("%q is not a release of Kubernetes, such as 1.%d", to, newestKnownMinor)
	}
	minor, _ := strconv.Atoi(match[1])
	if minor < oldestRemovalMinor {
		// YAML reads an unquoted 1.30 as 1.3, and nothing would be found.
		return nil, fmt.Errorf("%q is older than 1.%d, the first release that the check knows", to, oldestRemovalMinor)
	}
	return upgrade{minor}, nil
}

func (upgrade) Name() string { return CheckUpgrade }

func (upgrade) AppliesTo(id manifest.ID) bool {
	// The core group has only v1.
	return id.Group != "" && (isBuiltInGroup(id.Group) || isRemovedGroup(id.Group))
}

func (u upgrade) Judge(_ context.Context, o *Object, _ Folder) []Finding {
	stated := schema.GroupVersion{Group: o.ID.Group, Version: o.ID.Version}
	findings := u.judgeVersion(stated.WithKind(o.ID.Kind), "its file has")
	note := stringAt(mapAt(o.Written(), "metadata", "annotations"), manifest.WrittenAsNote)
	if note == "" {
		return findings
	}
	written, err := schema.ParseGroupVersion(note)
	if err != nil || written.Group == "" {
		message := "its annotation " + manifest.WrittenAsNote + " is encrypted, or names no API version"
		return append(findings, Finding{Rule: ruleRemovedAPI, Field: "apiVersion", Message: message, Result: Unknown})
	}
	return append(findings, u.judgeVersion(written.WithKind(o.ID.Kind), "it was last written as")...)
}

// judgeVersion starts its message with the given words.
func (u upgrade) judgeVersion(kind schema.GroupVersionKind, start string) []Finding {
	if !strings.Contains(kind.Version, "alpha") && !strings.Contains(kind.Version, "beta") {
		return nil
	}
	apiVersion := kind.GroupVersion().String()
	finding := Finding{Rule: ruleRemovedAPI, Subject: apiVersion, Field: "apiVersion", Result: Fail}
	switch removed, isKnown := removalOf(kind); {
	case isKnown && removed.minor <= u.minor:
		finding.Message = fmt.Sprintf("%s %s, which Kubernetes does not serve from 1.%d",
			start, apiVersion, removed.minor)
		if replacement := u.replacementOf(kind); replacement != "" {
			finding.Message += "; use " + replacement
		}
	case isKnown, scheme.Scheme.Recognizes(kind) && u.minor <= newestKnownMinor:
		return nil
	default:
		finding.Result = Unknown
		finding.Message = fmt.Sprintf("%s %s, and it is not known whether Kubernetes 1.%d serves that",
			start, apiVersion, u.minor)
	}
	return []Finding{finding}
}

// replacementOf returns the apiVersion that follows a removed one and is still served, or "".
func (u upgrade) replacementOf(kind schema.GroupVersionKind) string {
	for !kind.Empty() {
		removed, isRemoved := removalOf(kind)
		if !isRemoved || removed.minor > u.minor {
			return kind.GroupVersion().String()
		}
		kind = removed.replacement
	}
	return ""
}
