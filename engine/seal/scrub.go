package seal

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// shortValue is the length below which a value, such as "1", turns up inside
// other text by chance. Only an annotation that equals or quotes it is a copy.
const shortValue = 4

// WithheldComment starts each line that remembers a withheld annotation.
const WithheldComment = "# backflow-withheld: "

// Withhold removes from an object the annotations that hold one of its values,
// or did when previous, its file, was written: a copy of a rotated password is
// still a password. It returns the comment lines that remember them.
func (s *Sealer) Withhold(obj manifest.Map, previous string) (comments []string) {
	meta, _ := obj["metadata"].(manifest.Map)
	annotations, harmless := annotationsOf(obj), annotationsOf(Scrub(obj))
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		comment := fmt.Sprintf("%s%x", WithheldComment, s.Digest("withheld", key, fmt.Sprint(annotations[key]))[:8])
		if harmless[key] == nil || strings.Contains(previous, comment) {
			delete(annotations, key)
			comments = append(comments, comment)
		}
	}
	if len(annotations) == 0 {
		delete(meta, "annotations")
	}
	return comments
}

// Scrub returns the object without the annotations that hold one of its values.
func Scrub(obj manifest.Map) manifest.Map {
	meta, _ := obj["metadata"].(manifest.Map)
	annotations := annotationsOf(obj)
	if len(annotations) == 0 {
		return obj
	}
	var values []string
	for _, key := range secretKeys(obj) {
		values = appendSpellings(values, obj[key], isSecret(obj))
	}
	obj, meta, annotations = maps.Clone(obj), maps.Clone(meta), maps.Clone(annotations)
	maps.DeleteFunc(annotations, func(key string, annotation any) bool {
		text, _ := annotation.(string)
		// These hold names, which are no secret, and the object is of no use without them.
		named := key == "meta.helm.sh/release-name" || key == "meta.helm.sh/release-namespace" || key == "kubernetes.io/service-account.name"
		return !named && slices.ContainsFunc(values, func(value string) bool {
			if len(value) < shortValue {
				return text == value || strings.Contains(text, `"`+value+`"`)
			}
			return strings.Contains(text, value)
		})
	})
	if obj["metadata"], meta["annotations"] = meta, annotations; len(annotations) == 0 {
		delete(meta, "annotations")
	}
	return obj
}

// appendSpellings adds each string below node as it is, trimmed, in base64 and in JSON.
func appendSpellings(values []string, node any, encoded bool) []string {
	switch node := node.(type) {
	case manifest.Map:
		for _, value := range node {
			values = appendSpellings(values, value, encoded)
		}
	case []any:
		for _, item := range node {
			values = appendSpellings(values, item, encoded)
		}
	case string:
		if decoded, err := base64.StdEncoding.DecodeString(node); encoded && err == nil {
			node = string(decoded)
		}
		if trimmed := strings.TrimSpace(node); trimmed != "" {
			quoted, _ := json.Marshal(trimmed)
			escaped := string(quoted[1 : len(quoted)-1])
			// Go escapes these three in JSON, and most other tools do not.
			plainer := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(escaped)
			values = append(values, trimmed, escaped, plainer, base64.StdEncoding.EncodeToString([]byte(node)))
		}
	}
	return values
}
