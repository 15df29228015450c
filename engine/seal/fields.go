package seal

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// secretFields lists the top-level keys whose values are encrypted.
func secretFields(obj manifest.Map) []string {
	if obj["apiVersion"] == "v1" && obj["kind"] == "Secret" {
		return []string{"data", "stringData"}
	}
	release := catalog.HelmRelease()
	// The spec of a Helm release says which chart it has, which is what its document is read for.
	hasReadableSpec := obj["apiVersion"] == release.APIVersion() && obj["kind"] == release.Kind
	return slices.DeleteFunc(slices.Sorted(maps.Keys(obj)), func(key string) bool {
		return key == "apiVersion" || key == "kind" || key == "metadata" || key == "spec" && hasReadableSpec
	})
}

// mustStayReadable reports whether a key is, or leads to, what identifies or selects an object.
func mustStayReadable(key string) bool {
	return slices.Contains([]string{"apiVersion", "kind", "metadata", "name", "namespace", "labels"}, key)
}

// encryptedKeysPattern returns a document's encrypted_regex. It names what to encrypt rather than what to leave
// readable, because SOPS matches keys at any depth and would leave a nested "metadata" readable too.
func encryptedKeysPattern(obj manifest.Map, metadataKeys []string) (*regexp.Regexp, error) {
	var quoted []string
	for _, key := range secretFields(obj) {
		if key == sopsField || key == "name" || key == "namespace" {
			return nil, fmt.Errorf("SOPS cannot encrypt an object with the top-level field %q; "+
				"exclude its type, and remove any plain file of it", key)
		}
		quoted = append(quoted, regexp.QuoteMeta(key))
	}
	for _, key := range metadataKeys {
		quoted = append(quoted, regexp.QuoteMeta(key))
	}
	return regexp.Compile("^(" + strings.Join(quoted, "|") + ")$")
}

func metadataOf(obj manifest.Map) manifest.Map {
	metadata, _ := obj["metadata"].(manifest.Map)
	return metadata
}

func annotationsOf(obj manifest.Map) manifest.Map {
	annotations, _ := metadataOf(obj)["annotations"].(manifest.Map)
	return annotations
}
